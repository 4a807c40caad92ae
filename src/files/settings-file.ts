import { readFile, stat } from "node:fs/promises";
import { InputError } from "./errors.js";
import { parseYaml } from "./yaml.js";

const MOST_MEGABYTES = 1;

/** A setting left blank is one that was not given. */
function withoutBlanks(_key: unknown, value: unknown): unknown {
  return value ?? undefined;
}

/** The content of a YAML or JSON file that a user wrote. An empty file has no settings. */
export async function readSettingsFile(path: string): Promise<unknown> {
  const found = await stat(path).catch(() => undefined);
  if (!found || found.isDirectory()) throw new InputError(`${path}: there is no such file.`);
  if (found.size > MOST_MEGABYTES * 1e6) {
    throw new InputError(`${path}: this is over ${MOST_MEGABYTES} MB, so it holds no settings.`);
  }
  const text = new TextDecoder().decode(await readFile(path));
  return parseYaml(path, text, { reviver: withoutBlanks }) ?? {};
}
