// Runs in the sandboxed frame: answers each diagram's source with its SVG.

/** The page's colours from tokens.css, which an image cannot read. */
const palettes = {
  light: { background: "#f6f7f9", primaryColor: "#edf1ff", primaryBorderColor: "#8ea0e6", text: "#1a1b1f", lineColor: "#616571", plain: "#ffffff", rule: "#cfd1d8" },
  dark: { background: "#1c1d21", primaryColor: "#20263f", primaryBorderColor: "#5b6db8", text: "#e9eaee", lineColor: "#979ba7", plain: "#26282d", rule: "#41444d" },
};
const slices = ["#7c96f5", "#62cf8b", "#eeb65a", "#ff8f8a", "#c79bf2", "#6fcbdc"];

/**
 * @param {{ source: string, dark: boolean, font: string }} asked
 * @returns {Promise<{ svg: string, width: number }>}
 */
async function draw({ source, dark, font }) {
  const { text, plain, rule, ...colours } = palettes[dark ? "dark" : "light"];
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: "strict",
    suppressErrorRendering: true,
    htmlLabels: false,
    theme: "base",
    // A mind map's own colours are black on a dark page, and it centres only HTML labels.
    themeCSS: `.edgeLabel rect { opacity: 1; }
      .mindmap-node.node :is(rect, path, circle, polygon):not(.background) { fill: ${colours.primaryColor}; stroke: ${colours.primaryBorderColor}; }
      .mindmap-node.node text { fill: ${text}; }
      .mindmap-node .label[transform^="translate(0,"] text { text-anchor: middle; }
      path.edge[class*="section-edge"] { stroke: ${colours.lineColor}; stroke-width: 1.5; }`,
    fontFamily: font,
    gantt: { useWidth: 720 },
    sequence: { mirrorActors: false },
    themeVariables: {
      ...colours,
      ...Object.fromEntries(slices.map((colour, i) => [`pie${i + 1}`, colour])),
      darkMode: dark,
      fontFamily: font,
      fontSize: "14px",
      textColor: text,
      primaryTextColor: text,
      noteTextColor: text,
      secondaryColor: plain,
      tertiaryColor: plain,
      noteBkgColor: plain,
      noteBorderColor: rule,
      clusterBorder: rule,
      edgeLabelBackground: colours.background,
      pieSectionTextColor: palettes.light.text,
      pieOpacity: 1,
    },
  });
  // An image must be well-formed XML with a size of its own, and Mermaid's is neither.
  const svg = new DOMParser().parseFromString((await mermaid.render("diagram", source)).svg, "text/html").querySelector("svg");
  const { width, height } = svg.viewBox.baseVal;
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
  svg.removeAttribute("style");
  return { svg: new XMLSerializer().serializeToString(svg), width };
}

// Mermaid's settings are global, so diagrams take turns.
let last = Promise.resolve();
addEventListener("message", ({ source, data, ports: [port] }) => {
  if (source !== parent) return;
  last = last.then(() => draw(data)).catch((error) => ({ error: String(error.message) })).then((drawing) => port.postMessage(drawing));
});
