// Runs in the terminal's frame: xterm.js, and its socket.
import { FitAddon } from "../../vendor/xterm-addon-fit-0.11.0/addon-fit.mjs";
import { Terminal } from "../../vendor/xterm-6.0.0/xterm.mjs";
import { followTheme } from "./theme.js";
import { addTouch } from "./touch.js";

/** The bytes that may wait to be drawn. Past that, starting again from the screen is quicker. */
const maxBacklog = 4 << 20;
const loggedOut = 4401;

const screen = document.getElementById("screen");
const fit = new FitAddon();
Terminal.strings.promptLabel = screen.dataset.label;
const terminal = new Terminal({
  fontFamily: getComputedStyle(screen).getPropertyValue("--mono"),
  fontSize: 13,
  scrollback: 5000,
  minimumContrastRatio: 4.5,
  macOptionClickForcesSelection: true,
  // Only http and https get here. A link's text may hide where it leads, so the tip says.
  linkHandler: { activate: (_, url) => open(url, "_blank", "noopener"), hover: (_, url) => (screen.title = url), leave: () => (screen.title = "") },
});

/** @type {WebSocket | undefined} */
let socket;
let [ended, failures, retry, backlog, hiddenAt] = [false, 0, 0, 0, 0];
/** Steps that must wait until what came before them is drawn. */
let drawn = Promise.resolve();

/** @param {string} state one of the lines of #state, or "" for none */
function show(state) {
  for (const line of document.querySelectorAll("#state > p")) line.hidden = line.dataset.state !== state;
}

/** @param {string | Uint8Array} message */
function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(message);
}

/** @param {string} keys */
function type(keys) {
  if (document.querySelector("[data-state=refused]:not([hidden])")) show("");
  const bytes = new TextEncoder().encode(keys);
  for (let at = 0; at < bytes.length; at += 1 << 16) send(bytes.subarray(at, at + (1 << 16)));
}

/** The server has the last word, since another window may show the same terminal. */
function askForSize() {
  const size = fit.proposeDimensions();
  if (size?.rows > 1) send(JSON.stringify(size));
}

/** @param {() => void} step */
function afterDrawing(step) {
  drawn = drawn.then(() => new Promise((resolve) => terminal.write("", resolve))).then(step);
}

/** @param {MessageEvent<string | ArrayBuffer>} event */
function receive({ data }) {
  if (typeof data === "string") {
    /** @type {{ cols: number, rows: number } | { keysRefused: true } | { exitCode: number }} */
    const news = JSON.parse(data);
    if ("cols" in news) return afterDrawing(() => terminal.resize(news.cols, news.rows));
    if ("keysRefused" in news) return show("refused");
    ended = true;
    return show("ended");
  }
  backlog += data.byteLength;
  drawn = drawn.then(() => terminal.write(new Uint8Array(data), () => (backlog -= data.byteLength)));
  if (backlog > maxBacklog) {
    hangUp();
    afterDrawing(connect);
  }
}

function hangUp() {
  clearTimeout(retry);
  if (!socket) return;
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close();
}

function connect() {
  if (ended) return;
  hangUp();
  socket = new WebSocket(new URL(screen.dataset.socket, location.href.replace(/^http/, "ws")));
  socket.binaryType = "arraybuffer";
  socket.onmessage = receive;
  socket.onopen = () => {
    failures = 0;
    show("");
    afterDrawing(() => terminal.reset());
    askForSize();
  };
  socket.onclose = ({ code }) => {
    if (ended) return;
    show(code === loggedOut ? "logged-out" : "offline");
    if (code !== loggedOut) retry = setTimeout(connect, Math.min(250 * 2 ** failures++, 5000));
  };
}

/**
 * Whether a key is the shell's. The others copy, paste or leave.
 * @param {KeyboardEvent} event
 */
function isForShell(event) {
  if (!event.ctrlKey || event.altKey || event.type !== "keydown") return true;
  if (event.code === "Period") {
    frameElement?.dispatchEvent(new CustomEvent("rx:leave"));
  } else if (event.code === "KeyC" && (event.shiftKey || (terminal.hasSelection() && !/Mac/.test(navigator.platform)))) {
    document.execCommand("copy");
    terminal.clearSelection();
  } else {
    return !(event.code === "KeyV" && event.shiftKey);
  }
  event.preventDefault();
  return false;
}

/** The selection, or else the screen. The page around the frame asks for it. */
window.shownText = () => {
  const buffer = terminal.buffer.active;
  let text = "";
  for (let y = buffer.viewportY; y < buffer.viewportY + terminal.rows; y++) {
    const wraps = buffer.getLine(y + 1)?.isWrapped;
    text += buffer.getLine(y).translateToString(!wraps) + (wraps ? "" : "\n");
  }
  return terminal.getSelection() || text.trimEnd();
};

/** The page around the frame has learnt that the shell is gone, and says why. The screen stays. */
window.abandon = () => {
  ended = true;
  hangUp();
  show("");
  document.getElementById("keys-hint").hidden = document.getElementById("keys").hidden = true;
};

terminal.loadAddon(fit);
followTheme(terminal);
terminal.open(screen);
terminal.attachCustomKeyEventHandler(isForShell);
const withControl = addTouch(terminal, screen);
terminal.onData((keys) => type(withControl(keys)));
terminal.onBinary((bytes) => send(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
terminal.textarea.addEventListener("focus", askForSize);
new ResizeObserver(askForSize).observe(screen);

// After a sleep or a change of network, a dead socket can look open for minutes.
addEventListener("online", connect);
document.addEventListener("visibilitychange", () => {
  if (document.hidden) hiddenAt = Date.now();
  else if (hiddenAt && Date.now() - hiddenAt > 30_000) connect();
});
connect();
// Keys meant for a message must never land in a shell.
if (!matchMedia("(pointer: coarse)").matches && !parent.document.activeElement?.matches("input, textarea")) terminal.focus();
