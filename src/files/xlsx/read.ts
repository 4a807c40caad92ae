// Readers that return a sheet as a full rectangle run out of memory on one stray, far cell, and drop
// the cells that hold errors. This one keeps the filled cells only.
import { posix } from "node:path";
import { unzipSync } from "fflate";
import { eachElement } from "../xml.js";
import { cellValue, isTextRun, type Lookups, readStrings, readTimeStyles } from "./values.js";

export const MAX_UNPACKED_MEGABYTES = 500;
/** Stands for a formula that a script wrote and no spreadsheet has worked out. */
const UNCALCULATED = "#UNCALCULATED!";
const LAST_COLUMN = 16_383;

/** `line` counts from 1 and `column` from 0. */
export type CellVisitor = (line: number, column: number, value: string | number) => void;

export interface Sheet {
  name: string;
  eachCell: (visit: CellVisitor) => void;
}

/** Undefined where the parts would be over the limit, which their directory tells at once. */
function unpack(bytes: Uint8Array): Record<string, Uint8Array> | undefined {
  const isXml = ({ name }: { name: string }): boolean => /\.(xml|rels)$/i.test(name);
  let unpackedBytes = 0;
  unzipSync(bytes, {
    filter(part) {
      if (isXml(part)) unpackedBytes += part.originalSize;
      return false;
    },
  });
  if (unpackedBytes > MAX_UNPACKED_MEGABYTES * 2 ** 20) return undefined;
  return unzipSync(bytes, { filter: isXml });
}

function columnOf(address: string): number {
  const letters = /^[A-Z]{1,3}(?=\d+$)/.exec(address)?.[0] ?? "";
  return [...letters].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

function visitCells(xml: Uint8Array, lookups: Lookups, visit: CellVisitor): void {
  // Rows and cells that give no address follow the one before.
  let [lastLine, column] = [0, -1];
  let stored: string | undefined;
  let isFormula = false;
  eachElement(xml, (element) => {
    const { name, parent, attributes, text } = element;
    if (name === "v" || isTextRun(element)) stored = (stored ?? "") + text;
    if (name === "f") isFormula = true;
    if (name === "row") [lastLine, column] = [Number(attributes.r ?? lastLine + 1), -1];
    if (name !== "c") return;
    const line = Number(parent?.attributes.r ?? lastLine + 1);
    column = attributes.r === undefined ? column + 1 : columnOf(attributes.r);
    if (!Number.isInteger(line) || column < 0 || column > LAST_COLUMN) {
      throw new Error("a cell's address is damaged");
    }
    const isPending = isFormula && !stored && attributes.t !== "str";
    const value = isPending ? UNCALCULATED : cellValue(attributes, stored ?? "", lookups);
    if (value !== "") visit(line, column, value);
    [stored, isFormula] = [undefined, false];
  });
}

/** The sheets of an xlsx file, or undefined where it unpacks to more than the limit. */
export function readSheets(bytes: Uint8Array): Sheet[] | undefined {
  const parts = unpack(bytes);
  if (!parts) return undefined;
  const part = (path: string): Uint8Array => {
    if (Object.hasOwn(parts, path)) return parts[path]!;
    throw new Error(`it has no ${path}`);
  };
  const links: { id?: string; kind?: string; path: string }[] = [];
  eachElement(part("xl/_rels/workbook.xml.rels"), ({ attributes: { Id, Type, Target = "" } }) => {
    links.push({
      id: Id,
      kind: Type?.split("/").at(-1),
      path: posix.resolve("/xl", Target).slice(1),
    });
  });
  const linked = <T>(kind: string, read: (xml: Uint8Array) => T[]): T[] => {
    const path = links.find((link) => link.kind === kind)?.path;
    return path && Object.hasOwn(parts, path) ? read(part(path)) : [];
  };
  const lookups: Lookups = {
    strings: linked("sharedStrings", readStrings),
    timeStyles: linked("styles", readTimeStyles),
    from1904: false,
  };
  const sheets: Sheet[] = [];
  eachElement(part("xl/workbook.xml"), ({ name, attributes }) => {
    if (name === "workbookPr") lookups.from1904 ||= /^(1|true)$/.test(attributes.date1904 ?? "");
    const link = name === "sheet" && links.find(({ id }) => id === attributes.id);
    if (!link || link.kind !== "worksheet") return;
    const xml = part(link.path);
    sheets.push({
      name: attributes.name ?? "",
      eachCell: (visit) => visitCells(xml, lookups, visit),
    });
  });
  return sheets;
}
