// Runs axe-core, which was loaded just before. Contrast is most of its work, and most text is on
// every screen, so text that looks exactly like some that has passed is not measured again.
(() => {
  /** @type {Set<string>} */
  let passed;
  /** @type {Map<Element, string>} */
  let backdrops;

  /** @type {(element: Element | null) => string} */
  function backdrop(element) {
    if (!element) return "";
    if (!backdrops.has(element)) {
      const { backgroundColor, backgroundImage, opacity } = getComputedStyle(element);
      const own = [backgroundColor, backgroundImage, opacity].join();
      backdrops.set(element, (own === "rgba(0, 0, 0, 0),none,1" ? "" : own) + backdrop(element.parentElement));
    }
    return backdrops.get(element);
  }

  /** @param {Element} element */
  function look(element) {
    const { color, fontSize, fontWeight } = getComputedStyle(element);
    return [element.localName, element.className, color, fontSize, fontWeight, backdrop(element)].join();
  }

  const contrast = axe.utils.getRule("color-contrast");
  const applies = contrast.matches;
  contrast.matches = (element, ...rest) => !passed.has(look(element)) && applies(element, ...rest);

  /** @param {{ id: string, passes: any[], violations: any[] }[]} rules */
  const summary = (rules) => ({
    passed: rules.find((rule) => rule.id === contrast.id).passes.map(({ node }) => look(node.element)),
    violations: rules.flatMap((rule) => rule.violations.map(({ node, any, all, none }) =>
      `${rule.id} at ${node.selector}: ${[...any, ...all, ...none].map((check) => check.message).join("; ")}`)),
  });

  /**
   * @param {object} options for axe.run
   * @param {string[] | null} known the looks that have passed
   */
  driver.audit = (options, known) => {
    // A colour on its way is not the one that people read.
    document.getAnimations().filter((a) => a.effect.getTiming().iterations === 1).forEach((a) => a.finish());
    [passed, backdrops] = [new Set(known), new Map()];
    return axe.run({ preload: false, iframes: false, reporter: (rules, _, done) => done(summary(rules)), ...options });
  };
})();
