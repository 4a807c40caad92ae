import { readdirSync, realpathSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import { isInside } from "../../datasets/layout.js";
import { InputError } from "../../files/errors.js";
import { kindOf, markOutputFolder } from "../../photos/find.js";

/** Holds all that a project keeps besides its photos and finished labels. */
export const OWN_FOLDER = "plumule-studio";

/** Where `path` really lies, or would lie once written. */
function realLocation(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return realLocation(dirname(path));
  }
}

/** A project's folder, outside which nothing is shown or written, whatever links it holds. */
export class ProjectFolder {
  private constructor(readonly root: string) {}

  static async open(path: string): Promise<ProjectFolder> {
    const kind = await kindOf(path);
    if (kind === "folder") return new ProjectFolder(await realpath(path));
    throw new InputError(
      `${path}: ${kind ? "this is a file" : "there is no such folder"}. Give the folder that holds your photos.`,
    );
  }

  holds(path: string): boolean {
    return isInside(this.root, realLocation(path));
  }

  /** Those of `paths` that it holds. It reads each folder once, where `holds` looks at each path. */
  holdsOf(paths: Iterable<string>): Set<string> {
    const held = new Set<string>();
    for (const [folder, own] of Map.groupBy(paths, (path) => dirname(path))) {
      const entries = this.holds(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
      const plain = new Set(entries.filter((entry) => entry.isFile()).map(({ name }) => name));
      for (const path of own) if (plain.has(basename(path)) || this.holds(path)) held.add(path);
    }
    return held;
  }

  /** Gives `path` back, unless it leads outside. */
  confined(path: string): string {
    if (this.holds(path)) return path;
    throw new InputError(
      `${path}: this lies outside the project's folder. Put a copy inside, or open a folder that holds both.`,
    );
  }

  /** A path in the project's own subfolder. */
  own(...parts: string[]): string {
    return this.confined(join(this.root, OWN_FOLDER, ...parts));
  }

  /** Makes the own subfolder. Only looking at a project leaves no trace. */
  async prepare(): Promise<void> {
    await markOutputFolder(this.own());
  }

  /** Relative to the root, with forward slashes. */
  nameOf(path: string): string {
    const name = path.startsWith(this.root + sep)
      ? path.slice(this.root.length + 1)
      : relative(this.root, path);
    return name.replaceAll(sep, "/");
  }

  /** A message with its paths given from the root. */
  shorten(message: string): string {
    return message.replaceAll(join(this.root, sep), "");
  }
}
