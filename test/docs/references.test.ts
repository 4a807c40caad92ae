import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { plumule } from "../cli/plumule.js";
import { commandsOf, PAGES, ROOT, textOf } from "./manual.js";

function anchorsOf(page) {
  return Array.from(textOf(page).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const links = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the examples use only commands and flags that exist", async () => {
  for (const [name, uses] of Map.groupBy(PAGES.flatMap(commandsOf), ([name]) => name)) {
    const { stdout } = await plumule([name, "--help"]);
    expect(stdout).toContain(`Usage: plumule ${name}`);
    const known = stdout.match(/--[\w-]+/g);
    const flags = uses.flat().filter((word) => word.startsWith("--"));
    expect([name, flags.filter((flag) => !known.includes(flag))]).toEqual([name, []]);
  }
});

test("the table of commands is complete", async () => {
  const { stdout } = await plumule(["--help"]);
  const listed = textOf("docs/cli.md").match(/(?<=^\| `)\w+/gm);
  expect([...listed, "help"].sort()).toEqual(stdout.match(/(?<=^ {2})[a-z]+/gm).sort());
});
