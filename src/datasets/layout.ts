import { readdir } from "node:fs/promises";
import { dirname, join, parse, relative, sep } from "node:path";
import { isLitter, kindOf } from "../photos/find.js";
import type { Split } from "./dataset.js";

const PHOTO_FOLDER = /^(images?|imgs?|photos|jpe?gimages)$/i;
const LABEL_FOLDER = /^(labels?|annotations?|anns?|xmls?)$/i;

const SPLIT_WORDS: [Split, RegExp][] = [
  ["train", /^train(ing|val)?(set)?\d*$/],
  ["val", /^val(id|idation)?(set)?\d*$/],
  // "test 1" and "test2" are germination tests, but "test2017" is a split.
  ["test", /^test(ing)?(set)?(\d{4})?$/],
];
const FILLER = /^(set|split|data|dev|coco|instances|json|txt|obj|\d{4})$/;

export function isLabelFolder(name: string): boolean {
  return LABEL_FOLDER.test(name);
}

/** Whether a folder's name says only which kind of file it holds. */
export function isLayoutFolder(name: string): boolean {
  return PHOTO_FOLDER.test(name) || isLabelFolder(name);
}

/** Splits a path from any operating system. */
export function pathParts(path: string): string[] {
  return path.split(/[\\/]/).filter((part) => part !== "" && part !== ".");
}

export function isInside(folder: string, path: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}

/**
 * The split that a name stands for, such as `valid` or `instances_val2017`. Other words, as in
 * `seeds_test`, are allowed only where `loosely` is set.
 */
export function splitNamed(name: string, loosely = false): Split | undefined {
  const words = name.toLowerCase().split(/[\s_.-]+/);
  const [split, word] = SPLIT_WORDS.find(([, word]) => words.some((w) => word.test(w))) ?? [];
  const isPlain = (w: string): boolean =>
    !w || word!.test(w) || FILLER.test(w) || isLayoutFolder(w);
  return split && (loosely || words.every(isPlain)) ? split : undefined;
}

/** Tells splits from the names below a data set's root. The root's own name says nothing. */
export class SplitNames {
  /** Beside `seeds_train`, `seeds_test` is a split. Alone, `germination_test` is none. */
  private readonly loosely: boolean;
  private readonly byFolder = new Map<string, Split | undefined>();

  constructor(
    private readonly root: string,
    files: readonly string[],
  ) {
    const named = new Set(files.map((file) => (/\.json$/i.test(file) ? file : dirname(file))));
    this.loosely = [...named].some((path) =>
      this.below(path).some((name) => splitNamed(name, true) === "train"),
    );
  }

  /** By the folders that hold `path`, in which a held-out name outweighs a training one. */
  ofFolder(path: string): Split | undefined {
    return this.byFolder.getOrInsertComputed(dirname(path), (folder) => {
      const splits = this.below(folder).map((name) => splitNamed(name, this.loosely));
      return splits.find((split) => split && split !== "train") ?? splits.find(Boolean);
    });
  }

  /** By the file's own name, or else by its folders. */
  ofFile(path: string): Split | undefined {
    return splitNamed(parse(path).name, this.loosely) ?? this.ofFolder(path);
  }

  private below(path: string): string[] {
    return isInside(this.root, path) ? pathParts(relative(this.root, path)) : [];
  }
}

/** The files directly in `folder`, or none where it is missing. */
export async function filesIn(folder: string): Promise<string[]> {
  if ((await kindOf(folder)) !== "folder") return [];
  const entries = await readdir(folder, { withFileTypes: true });
  return entries
    .filter((entry) => !entry.isDirectory() && !isLitter(entry.name))
    .map(({ name }) => join(folder, name));
}

/** The files beside `photos` and in the matching label folders, wherever those lie. */
export async function filesAround(photos: Iterable<string>): Promise<string[]> {
  const folders = new Set(Array.from(photos, (path) => dirname(path)));
  for (const folder of [...folders]) {
    const parts = folder.split(sep);
    const at = parts.findLastIndex((part) => PHOTO_FOLDER.test(part));
    if (at >= 0) folders.add(parts.with(at, "labels").join(sep));
    if (at >= 0) folders.add(parts.with(at, "Annotations").join(sep));
  }
  const files: string[][] = [];
  for (const folder of folders) files.push(await filesIn(folder));
  return files.flat();
}

/** The deepest folder that holds all of `paths`. */
export function commonFolder(paths: readonly string[]): string {
  let folder = dirname(paths[0] ?? ".");
  for (const path of paths) {
    while (!isInside(folder, path) && dirname(folder) !== folder) folder = dirname(folder);
  }
  return folder;
}
