import { readFile } from "node:fs/promises";
import { parseDocument } from "yaml";
import { z } from "zod";
import { classFinder } from "../../datasets/class-names.js";
import { isYaml } from "../../datasets/formats/yolo-config.js";
import { writeAtomic } from "../../files/atomic.js";
import { InputError } from "../../files/errors.js";

export const classNamesSchema = z
  .array(
    z
      .string()
      .trim()
      .min(1, "A class needs a name.")
      .max(100)
      .regex(/^[^\p{Cc}\uFFFD]*$/u, "A class's name is one line of text."),
  )
  .max(1000);

export function requireDistinct(names: readonly string[], known: readonly string[]): void {
  const twice = names.find(
    (name, at) => name !== known[at] && classFinder(names.toSpliced(at, 1))(name) >= 0,
  );
  if (twice) throw new InputError(`There is a class "${twice}" already. Choose another name.`);
}

/** Writes a list with a name a line, or the names of a `data.yaml`, whose other entries stay. */
export async function writeClassList(file: string, names: readonly string[]): Promise<void> {
  if (!isYaml(file)) return writeAtomic(file, names.map((name) => `${name}\n`).join(""));
  const config = parseDocument(await readFile(file, "utf8"), { version: "1.1" });
  config.set("names", names);
  if (config.has("nc")) config.set("nc", names.length);
  await writeAtomic(file, config.toString());
}
