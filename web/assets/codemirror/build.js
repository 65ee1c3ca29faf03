// Bundles entry.js from the packages that the lock file pins, and gathers their licences.
// `go generate ./web/assets` runs it. The output is committed, so building needs no Node.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const out = "../static/codemirror";
const { outputFiles, metafile } = await build({ entryPoints: ["entry.js"], bundle: true, minify: true, format: "esm", target: "es2022", write: false, metafile: true });
const folders = new Set(Object.keys(metafile.inputs).flatMap((input) => input.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const licences = [...folders].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
});
mkdirSync(out, { recursive: true });
writeFileSync(`${out}/codemirror.js.gz`, gzipSync(outputFiles[0].contents, { level: 9 }));
writeFileSync(`${out}/LICENSE`, licences.join("\n---\n\n"));
// A release gathers every licence under web/, and would take these for shipped ones.
rmSync("node_modules", { recursive: true, force: true });
