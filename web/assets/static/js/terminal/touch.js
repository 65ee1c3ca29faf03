// What a finger needs of a terminal: the keys that a phone lacks, and scrolling.

/** @type {Record<string, string>} */
const arrows = { ArrowUp: "A", ArrowDown: "B", ArrowRight: "C", ArrowLeft: "D" };

/**
 * @param {import("../../vendor/xterm-6.0.0/xterm.mjs").Terminal} terminal
 * @param {HTMLElement} screen
 * @returns {(keys: string) => string} what typed keys become while the bar's Ctrl is down
 */
export function addTouch(terminal, screen) {
  const [bar, control, paste] = ["keys", "control", "paste"].map((id) => document.getElementById(id));

  /** @param {string} key */
  function press(key) {
    const lead = terminal.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[";
    terminal.input({ Escape: "\x1b", Tab: "\t" }[key] ?? lead + arrows[key]);
  }

  // Taking the focus would put the phone's keyboard away.
  bar.addEventListener("mousedown", (event) => event.preventDefault());
  bar.addEventListener("click", ({ target }) => {
    const key = target.closest("[data-key]")?.dataset.key;
    if (key) press(key);
  });
  control.addEventListener("click", () => {
    control.ariaPressed = String(control.ariaPressed !== "true");
    terminal.focus();
  });
  // Over plain HTTP, browsers withhold the clipboard.
  paste.hidden = !navigator.clipboard?.readText;
  paste.addEventListener("click", () => navigator.clipboard.readText().then((text) => terminal.paste(text), () => {}));

  let lastY = 0;
  screen.addEventListener("pointerdown", ({ clientY }) => (lastY = clientY));
  screen.addEventListener("pointermove", ({ clientY, pointerType, pointerId }) => {
    const height = terminal.element.offsetHeight / terminal.rows;
    const lines = Math.trunc((lastY - clientY) / height);
    if (pointerType !== "touch" || !lines) return;
    // The row under the finger is about to be replaced.
    screen.setPointerCapture(pointerId);
    lastY -= lines * height;
    if (terminal.buffer.active.type === "normal") terminal.scrollLines(lines);
    else for (let n = Math.abs(lines); n > 0; n--) press(lines > 0 ? "ArrowDown" : "ArrowUp");
  });

  return (keys) => {
    const arrow = /^\x1b[O[]([A-D])$/.exec(keys);
    if (control.ariaPressed !== "true" || (keys.length > 1 && !arrow)) return keys;
    control.ariaPressed = "false";
    if (arrow) return `\x1b[1;5${arrow[1]}`;
    return /[ @-~]/.test(keys) ? String.fromCharCode(keys.charCodeAt(0) & 31) : keys;
  };
}
