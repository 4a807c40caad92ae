import { z } from "zod";
import { InputError } from "../files/errors.js";
import { copyState, disposeState, type State, stateFaults } from "./module.js";
import { readSafetensors, readSafetensorsHeader, writeSafetensors } from "./safetensors.js";

/** One of Plumule's own safetensors formats: weights, a version and a JSON description. */
export class VersionedFile<Content> {
  constructor(
    private readonly kind: "model" | "checkpoint",
    private readonly version: number,
    private readonly schema: z.ZodType<Content>,
  ) {}

  async write(path: string, content: Content, state: State): Promise<void> {
    await writeSafetensors(path, state, {
      format: `plumule-${this.kind}`,
      formatVersion: String(this.version),
      content: JSON.stringify(content),
    });
  }

  /** Needs no engine. */
  async readContent(path: string): Promise<Content> {
    const { format, formatVersion, content = "" } = (await readSafetensorsHeader(path)).metadata;
    if (format !== `plumule-${this.kind}`) {
      throw new InputError(
        `${path}: this is not a Plumule ${this.kind}. \`plumule train\` writes one.`,
      );
    }
    if (Number(formatVersion) > this.version) {
      throw new InputError(
        `${path}: a newer Plumule wrote this ${this.kind} (format ${formatVersion}). Upgrade Plumule.`,
      );
    }
    try {
      return this.schema.parse(JSON.parse(content));
    } catch (error) {
      throw this.#damaged(path, error instanceof z.ZodError ? z.prettifyError(error) : "bad JSON");
    }
  }

  async readWeightsInto(path: string, target: State): Promise<void> {
    const saved = await readSafetensors(path);
    try {
      const faults = stateFaults(target, saved);
      if (faults.length > 0) throw this.#damaged(path, faults.join("; "));
      copyState(target, saved);
    } finally {
      disposeState(saved);
    }
  }

  #damaged(path: string, reason: string): InputError {
    return new InputError(
      `${path}: this ${this.kind} is damaged, or from a newer Plumule. Copy it again, or upgrade.\n${reason}`,
    );
  }
}
