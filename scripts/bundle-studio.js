import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const SOURCE = "src/studio/app";
const OUT = "dist/studio/app";

/** Bundles the studio's page, and lists the licences of the libraries that went into it. */
export async function bundleStudio() {
  const { metafile } = await build({
    entryPoints: ["main.tsx", "style.css", "index.html", "icon.svg"].map((name) =>
      join(SOURCE, name),
    ),
    loader: { ".html": "copy", ".svg": "copy" },
    outdir: OUT,
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    target: "es2022",
    metafile: true,
  });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const libraries = new Set(
    inputs.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
  );
  const notices = [...libraries].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `# ${basename(folder)}\n\n${readFileSync(join(folder, licence), "utf8")}`;
  });
  writeFileSync(join(OUT, "licenses.txt"), notices.join("\n"));
}
