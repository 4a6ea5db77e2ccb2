// Bundles the scripts and styles that src/testbed/report/page.ts puts inside each page.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

async function bundle(name, banner = "") {
  const { metafile } = await build({
    entryPoints: [`src/testbed/browser/${name}.ts`, `src/testbed/browser/${name}.css`],
    outdir: "dist/testbed/browser",
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
    banner: { js: banner },
    metafile: true,
  });
  // esbuild escapes closing tags in code, but not in a banner. After "<!--", a browser can miss the real closing tag.
  for (const file of Object.keys(metafile.outputs)) {
    const found = /<\/script|<\/style|<!--/i.exec(readFileSync(file, "utf8"));
    if (found) throw new Error(`${file} holds "${found[0]}", which would break the page around it.`);
  }
}

const uplotLicence = readFileSync(new URL(import.meta.resolve("uplot/LICENSE")), "utf8");

await bundle("page");
await bundle("page-with-charts", `/*! uPlot, https://github.com/leeoniya/uPlot\n\n${uplotLicence}\n*/`);
