import { readFile } from "node:fs/promises";
import type { z } from "zod";
import { writeJson } from "./atomic.js";
import { InputError } from "./errors.js";

/** A kind of JSON file that Plumule writes for itself to read later. */
export class StoredJson<Schema extends z.ZodObject> {
  constructor(
    private readonly formatVersion: number,
    private readonly schema: Schema,
    /** What to do about a damaged one. */
    private readonly remedy: string,
  ) {}

  write(path: string, content: z.input<Schema>): Promise<void> {
    return writeJson(path, { formatVersion: this.formatVersion, ...content });
  }

  /** Undefined where there is no such file. */
  async read(path: string): Promise<z.output<Schema> | undefined> {
    let content: { formatVersion?: unknown } | null = null;
    try {
      content = JSON.parse(await readFile(path, "utf8")) as object | null;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      if (!(error instanceof SyntaxError)) throw error;
    }
    if (Number(content?.formatVersion) > this.formatVersion) {
      throw new InputError(`${path}: this file is from a newer Plumule. Upgrade to read it.`);
    }
    const { data } = this.schema.safeParse(content);
    if (data) return data;
    throw new InputError(`${path}: this file is damaged. ${this.remedy}`);
  }
}
