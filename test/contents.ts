import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** Every visible file below a folder, by its path. */
export function contentsOf(folder: string, skip = /$^/): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(
    (name) => !/(^|\/)\./.test(name) && !skip.test(name) && statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(
    names.map((name) => [name, readFileSync(join(folder, name), "latin1")]),
  );
}
