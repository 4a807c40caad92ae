import { basename, dirname } from "node:path";
import { InputError } from "../files/errors.js";
import { readLines } from "./labels.js";
import { isInside } from "./layout.js";

const CLASS_LIST =
  /^(_?classes\.txt|predefined_classes\.txt|labels\.txt|label_list\.txt|.*\.names|_?darknet\.labels)$/i;

export interface ClassList {
  file: string;
  names: string[];
}

export function isClassList(path: string): boolean {
  return CLASS_LIST.test(basename(path));
}

/** The lists of class names among `files`, one name a line, those nearest the root first. */
export function readClassLists(files: readonly string[]): ClassList[] {
  return files
    .filter(isClassList)
    .sort((a, b) => dirname(a).length - dirname(b).length)
    .map((file) => {
      const lines = readLines(file);
      if (lines.some((line) => line.includes("\0") || line.includes("\uFFFD"))) {
        throw new InputError(`${file}: this is not UTF-8 text. Save it as UTF-8.`);
      }
      return { file, names: lines.filter(Boolean) };
    })
    .filter(({ names }) => names.length > 0);
}

/** The list that numbers a label file's classes: the nearest above it, or else the first. */
export function listFor(labelFile: string, lists: readonly ClassList[]): ClassList | undefined {
  return lists.findLast(({ file }) => isInside(dirname(file), labelFile)) ?? lists[0];
}
