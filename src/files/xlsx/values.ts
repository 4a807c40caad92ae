import { eachElement, type XmlElement } from "../xml.js";

/** What the cells of all sheets refer to. */
export interface Lookups {
  strings: string[];
  /** By style: whether its numbers are shown as dates or times. */
  timeStyles: boolean[];
  /** Old Mac workbooks count their days from 1904. */
  from1904: boolean;
}

const SECONDS_PER_DAY = 86_400;
const DAY_ZERO_MS = { usual: Date.UTC(1899, 11, 30), from1904: Date.UTC(1904, 0, 1) };
/** A "date" within the first ten years of the count is a duration in a date's format. */
const DURATION_DAYS = 3653;
const LAST_DAY = 2_958_465;

/** A string comes in runs, beside which its phonetic reading may stand. */
export function isTextRun({ name, parent }: XmlElement): boolean {
  return name === "t" && parent?.name !== "rPh";
}

/** Workbooks write a control character as `_x000D_`. */
function unescaped(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, code: string) =>
    String.fromCharCode(parseInt(code, 16)),
  );
}

export function readStrings(xml: Uint8Array): string[] {
  const strings: string[] = [];
  let text = "";
  eachElement(xml, (element) => {
    if (isTextRun(element)) text += element.text;
    if (element.name !== "si") return;
    strings.push(unescaped(text));
    text = "";
  });
  return strings;
}

/** The formats that ECMA-376 numbers without spelling out, East Asian and Thai ones included. */
function isBuiltInTime(id: number): boolean {
  const within = (from: number, to: number): boolean => id >= from && id <= to;
  return within(14, 22) || within(27, 36) || within(45, 47) || within(50, 58) || within(71, 81);
}

/** Whether a format has a letter of a date or time outside its literal text and its colours. */
function isTimeCode(code: string): boolean {
  return /[dmyhs]/i.test(code.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^[\]]*\]|standard/gi, ""));
}

export function readTimeStyles(xml: Uint8Array): Lookups["timeStyles"] {
  const codes = new Map<number, string>();
  const ids: number[] = [];
  eachElement(xml, ({ name, parent, attributes: { numFmtId, formatCode = "" } }) => {
    if (name === "numFmt" && parent?.name === "numFmts") codes.set(Number(numFmtId), formatCode);
    if (name === "xf" && parent?.name === "cellXfs") ids.push(Number(numFmtId));
  });
  return ids.map((id) => (codes.has(id) ? isTimeCode(codes.get(id)!) : isBuiltInTime(id)));
}

/** As `2024-03-25 14:30:00`, or `36:00:00` for a duration. */
function timeText(days: number, { from1904 }: Lookups): string {
  const ms = Math.round(days * SECONDS_PER_DAY) * 1000;
  if (days < DURATION_DAYS) {
    return `${Math.floor(ms / 3_600_000)}${new Date(ms).toISOString().slice(13, 19)}`;
  }
  const date = new Date(ms + DAY_ZERO_MS[from1904 ? "from1904" : "usual"]);
  return date.toISOString().slice(0, 19).replace("T", " ");
}

/** A cell's value from what it stores. An error is its text, such as `#DIV/0!`, as in a CSV file. */
export function cellValue(
  { t: type = "n", s: style }: XmlElement["attributes"],
  stored: string,
  lookups: Lookups,
): string | number {
  if (stored === "") return "";
  if (type === "b") return stored === "0" ? "FALSE" : "TRUE";
  if (type === "d") return stored.replace("T", " ");
  if (type !== "n" && type !== "s") return unescaped(stored);
  const value = type === "s" ? lookups.strings[Number(stored)] : Number(stored);
  if (typeof value === "string") return value;
  if (value === undefined || !Number.isFinite(value)) throw new Error("a cell's value is damaged");
  const isTime = lookups.timeStyles[Number(style ?? 0)] && value >= 0 && value <= LAST_DAY;
  if (isTime) return timeText(value, lookups);
  // Fifteen digits are what a spreadsheet shows; the rest is the residue of its formulas.
  return Number(value.toPrecision(15));
}
