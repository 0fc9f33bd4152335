// Bundles the extension and its page, and collects the licences of what went into it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  external: ["vscode"],
  platform: "node",
  target: "node20",
  metafile: true,
});

await build({
  entryPoints: ["src/webview/webview.ts"],
  outdir: "dist",
  bundle: true,
  minify: true,
});

const packageOf = (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0];
const folders = new Set(Object.keys(metafile.inputs).map(packageOf).filter(Boolean));
const notices = [...folders].sort().map((folder) => {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split("node_modules/").pop()}\n\n${readFileSync(`${folder}/${licence}`, "utf8")}`;
});
writeFileSync("dist/NOTICES.txt", notices.join("\n\n"));
