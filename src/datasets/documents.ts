// The JSON and XML formats all name their photos and classes. Each file becomes a `LabelDocument`,
// from which on they are treated alike.
import { basename, dirname } from "node:path";
import { z } from "zod";
import type { Box } from "../boxes/box.js";
import { InputError, messageOf } from "../files/errors.js";
import { parseJson } from "../files/json.js";
import { parseXml } from "../files/xml.js";
import type { Problem, Split } from "./dataset.js";
import { readLabelBytes, readStart } from "./label-files.js";
import type { PhotoLabels } from "./labels.js";
import { isLabelFolder } from "./layout.js";
import type { PhotoIndex } from "./photo-index.js";

export interface Shape {
  className: string;
  /** Absent for a point or a line, which encloses nothing. */
  box?: Box;
  crowd?: boolean;
  /** Outlines of one class and group are parts of one object. */
  group?: string | number | null;
}

export interface Entry {
  /** The photo's path, as the file gives it. */
  photoName: string;
  /** Absent where the photo is listed but not labelled. */
  shapes?: Shape[];
  frame?: PhotoLabels["frame"];
  split?: Split;
}

export interface LabelDocument {
  entries: Entry[];
  /** Those that the file declares, used or not. */
  classes?: string[];
  warnings?: string[];
}

export interface DocumentFormat {
  name: string;
  syntax: Syntax;
  /** A file describes one photo, and is named after it. */
  isPerPhoto: boolean;
  /** Gives undefined for content of another kind, and throws an InputError for a fault in its own. */
  read: (content: unknown, file: string) => LabelDocument | undefined;
}

export type Syntax = "json" | "xml";

export interface ReadDocuments {
  /** By format, then by file. */
  documents: Map<DocumentFormat, Map<string, LabelDocument>>;
  faults: Map<DocumentFormat, Problem[]>;
  /** Label files that are too broken to tell their format. */
  unparsed: Record<Syntax, Problem[]>;
}

const MARKS = {
  json: /"(file_name|image_id|categories|shapes|imagePath|annotations|from_name|original_width)"/,
  xml: /<annotations?[\s>/]/,
};

/** Whether a file that cannot be parsed is a fault, or none of Plumule's business. */
function isMeantAsLabels(file: string, syntax: Syntax, photos: PhotoIndex): boolean {
  // Without its zeros, the start of a file in UTF-16 can be recognised too.
  const start = readStart(file).replaceAll("\0", "");
  const hasPhoto = (): boolean => photos.at(file.slice(0, -syntax.length - 1)) !== undefined;
  if (MARKS[syntax].test(start)) return true;
  // A failed export leaves an empty file.
  if (start.trim() === "") return true;
  if (syntax === "xml") return !/<[a-z]/i.test(start) && hasPhoto();
  return (
    /coco|annotation|instances/i.test(basename(file)) ||
    isLabelFolder(basename(dirname(file))) ||
    hasPhoto()
  );
}

function parseFault(file: string, syntax: Syntax, error: unknown): string {
  if (error instanceof InputError) return error.message.replace(`${file}: `, "");
  const cause = messageOf(error).replace(/[\s\p{Cc}]+/gu, " ");
  return `this is not valid ${syntax.toUpperCase()} in UTF-8 (${cause.slice(0, 120)}). Export the labels again.`;
}

/** Parses each JSON and XML file once, and offers it to the formats in turn. */
export function readDocuments(
  files: readonly string[],
  formats: readonly DocumentFormat[],
  photos: PhotoIndex,
): ReadDocuments {
  const read: ReadDocuments = {
    documents: new Map(formats.map((format) => [format, new Map<string, LabelDocument>()])),
    faults: new Map(formats.map((format) => [format, []])),
    unparsed: { json: [], xml: [] },
  };
  for (const file of files) {
    const syntax = /\.(json|xml)$/i.exec(file)?.[1]?.toLowerCase() as Syntax | undefined;
    if (!syntax || (syntax === "xml" && !isMeantAsLabels(file, syntax, photos))) continue;
    let content: unknown;
    try {
      content = (syntax === "json" ? parseJson : parseXml)(readLabelBytes(file));
    } catch (error) {
      if (!isMeantAsLabels(file, syntax, photos)) continue;
      read.unparsed[syntax].push({ file, message: parseFault(file, syntax, error), fatal: true });
      continue;
    }
    for (const format of formats.filter((each) => each.syntax === syntax)) {
      try {
        const document = format.read(content, file);
        if (!document) continue;
        read.documents.get(format)!.set(file, document);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        read.faults.get(format)!.push({ file, message: error.message, fatal: true });
      }
      break;
    }
  }
  return read;
}

export function hasKey<Key extends string>(
  content: unknown,
  key: Key,
): content is Record<Key, unknown> {
  return typeof content === "object" && content !== null && key in content;
}

/** `content` as the schema reads it, or else an InputError that names the first field at fault. */
export function checked<T>(schema: z.ZodType<T>, content: unknown): T {
  const parsed = schema.safeParse(content);
  if (parsed.success) return parsed.data;
  const field = z.core.toDotPath(parsed.error.issues[0]!.path) || "the content";
  throw new InputError(`${field} is missing, empty or of the wrong kind. Export the labels again.`);
}

/** XML does not tell one element from a list of one. */
export function repeated<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => [value ?? []].flat(), z.array(item));
}
