import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");
export const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
].filter((name) => name.endsWith(".md"));

export function textOf(page: string): string {
  return readFileSync(join(ROOT, page), "utf8");
}

export function blocksOf(page: string, language: string): string[] {
  const blocks = textOf(page).matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"));
  return Array.from(blocks, ([, code]) => code);
}

/** The arguments of each `plumule` command in a page's shell examples. */
export function commandsOf(page: string): string[][] {
  const lines = blocksOf(page, "sh").join("").replaceAll("\\\n", "");
  return Array.from(lines.matchAll(/^(?:npx )?plumule ([^#|>\n]*)/gm), ([, line]) =>
    line.trim().split(/\s+/),
  );
}
