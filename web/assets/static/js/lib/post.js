// Every POST goes through here. It carries an Idempotency-Key, so that it can be
// sent again whenever its answer is lost.

/** The waits between tries, in milliseconds. */
const pauses = [100, 400, 1200];
/** @type {{ asked: string, key: string } | undefined} the last request, if it never got an answer */
let unanswered;
/** @type {Set<Promise<Response>>} */
const underWay = new Set();
let redirected = false;

/** Over plain HTTP, browsers withhold randomUUID. */
export const newKey = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");

/**
 * Tries until our server's whole answer is here.
 * @param {string} url
 * @param {RequestInit} init
 */
async function insist(url, init) {
  for (const pause of [...pauses, 0]) {
    try {
      const response = await fetch(url, init);
      // A proxy answers so when it has lost the server, perhaps after the server has acted.
      if ([502, 503, 504].includes(response.status) && !response.headers.get("Content-Type")?.includes("json")) throw new TypeError("Failed to fetch");
      await response.clone().text();
      redirected ||= response.headers.has("HX-Redirect");
      return response;
    } catch (error) {
      if (!pause || init.signal?.aborted) throw error;
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
}

/**
 * Is fetch for a POST. Asking the same again after a failure is one more try of the
 * same request.
 * @param {string} url
 * @param {RequestInit & { headers?: Record<string, string> }} [init]
 */
export async function post(url, init = {}) {
  const fields = init.body?.entries ? [...init.body].map(([name, value]) => [name, value.name ?? value]) : init.body;
  const asked = JSON.stringify([url, fields]);
  const key = unanswered?.asked === asked ? unanswered.key : newKey();
  const trying = insist(url, { ...init, method: "POST", headers: { "Idempotency-Key": key, ...init.headers } });
  unanswered = undefined;
  underWay.add(trying);
  try {
    return await trying;
  } catch (error) {
    unanswered = { asked, key };
    throw error;
  } finally {
    underWay.delete(trying);
  }
}

/** Waits for the POSTs under way, and tells whether one has led to another page. */
export async function leaving() {
  await Promise.allSettled(underWay);
  return redirected;
}

document.addEventListener("htmx:config:request", (event) => {
  const { ctx } = event.detail;
  if (ctx.request.method !== "POST") return;
  ctx.fetch = post;
  // Only what asks for a queue may be sent while it is already on its way.
  if (ctx.sourceElement.matches(".htmx-request:not([hx-sync*=queue])")) event.preventDefault();
});

// By the second click of a double click, another button may have moved under the pointer.
addEventListener("click", (event) => {
  const button = event.detail > 1 ? event.target.closest?.("button") : null;
  if (!button?.matches("[hx-post]") && !(button?.type === "submit" && button.form)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}, true);
