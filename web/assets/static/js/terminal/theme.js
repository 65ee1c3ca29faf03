// Gives the terminal the page's colours.

/**
 * @param {string} token the name of one in tokens.css
 * @returns {string} its colour under the present theme
 */
function colour(token) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.color = `var(--${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** @param {import("../../vendor/xterm-6.0.0/xterm.mjs").Terminal} terminal */
export function followTheme(terminal) {
  const page = parent.document.documentElement;
  const apply = () => {
    if (parent !== window) document.documentElement.dataset.theme = page.dataset.theme;
    terminal.options.theme = {
      background: colour("bg"), foreground: colour("text"), cursor: colour("text"), cursorAccent: colour("bg"),
      selectionBackground: colour("accent-fill"), red: colour("bad"), green: colour("good"), yellow: colour("warn"), blue: colour("accent"),
    };
  };
  apply();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", apply);
  new MutationObserver(apply).observe(page, { attributeFilter: ["data-theme"] });
}
