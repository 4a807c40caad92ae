import { readFile } from "node:fs/promises";
import readExif from "exif-reader";
import sharp, { type Metadata } from "sharp";
import { InputError, messageOf } from "../files/errors.js";

/** An A4 sheet scanned at 2,400 dpi has 560 megapixels. */
export const MAX_PIXELS = 600e6;

const UNUSUAL_ENCODING =
  /samples out of range|whole number of bytes|data precision|not (implemented|configured)/;

// libvips would answer from its cache for a file that has since changed, and hold files open.
sharp.cache(false);

function tooLarge(path: string): InputError {
  return new InputError(
    `${path}: this photo has over ${MAX_PIXELS / 1e6} megapixels. Shrink it or cut it into parts.`,
  );
}

/** Words a decoder's failure for the user. */
export function unreadable(path: string, error: unknown): InputError {
  const cause = messageOf(error).trim().split("\n")[0]!.replace(`: ${path}`, "");
  if (cause.includes("pixel limit")) return tooLarge(path);
  if (path.includes("\uFFFD")) return new InputError(`${path}: its name is not UTF-8. Rename it.`);
  return new InputError(
    UNUSUAL_ENCODING.test(cause)
      ? `${path}: this bit depth or compression is not read (${cause}). Save it as a PNG, or as a plain TIFF of 8 or 16 bits.`
      : `${path}: this photo is damaged or unreadable (${cause}). Copy it again or remove it.`,
  );
}

/** What a photo's header says. Refuses a photo past the limits without decoding it. */
export async function readHeader(path: string): Promise<Metadata> {
  const header = await sharp(path, { failOn: "error", limitInputPixels: false })
    .metadata()
    .catch((error: unknown) => Promise.reject(unreadable(path, error)));
  if (header.width * header.height > MAX_PIXELS) throw tooLarge(path);
  if (header.channels > 4 && header.space !== "cmyk") {
    throw new InputError(`${path}: this photo has ${header.channels} bands. Save it as RGB.`);
  }
  return header;
}

/** Whether a TIFF says that its last band is no transparency: near infrared, or a saved selection. */
export async function hasSpareBand(path: string, { format, hasAlpha }: Metadata): Promise<boolean> {
  if (format !== "tiff" || !hasAlpha) return false;
  return readFile(path)
    .then((bytes) => readExif(bytes).Image?.ExtraSamples === 0)
    .catch(() => false);
}
