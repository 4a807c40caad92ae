import { readFile, stat } from "node:fs/promises";
import { parse } from "yaml";
import { InputError, messageOf } from "./errors.js";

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
  if (text.includes("\0")) throw new InputError(`${path}: save this file as UTF-8 text.`);
  try {
    const options = { merge: true, logLevel: "error" } as const;
    return parse(text.replace(/\r\n?/g, "\n"), withoutBlanks, options) ?? {};
  } catch (error) {
    throw new InputError(`${path}: this is not valid YAML. ${messageOf(error)}`.trimEnd());
  }
}
