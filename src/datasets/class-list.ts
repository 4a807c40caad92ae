import { basename, dirname } from "node:path";
import { readNames } from "./label-files.js";
import { tidyName } from "./labels.js";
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
    .map((file) => ({ file, names: readNames(file).map(tidyName).filter(Boolean) }))
    .filter(({ names }) => names.length > 0);
}

/** The list that numbers a label file's classes: the nearest above it, or else the first. */
export function listFor(labelFile: string, lists: readonly ClassList[]): ClassList | undefined {
  return lists.findLast(({ file }) => isInside(dirname(file), labelFile)) ?? lists[0];
}
