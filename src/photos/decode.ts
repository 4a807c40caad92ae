import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import sharp, { type Sharp } from "sharp";
import type { Size } from "../boxes/box.js";
import { InputError, messageOf } from "../files/errors.js";

/** RGB, 8 bits a channel, row after row: [height, width, 3]. */
export interface Pixels extends Size {
  data: Uint8Array;
}

/** An A4 sheet scanned at 2,400 dpi has 560 megapixels. */
const MAX_MEGAPIXELS = 600;

/** Complaints that libjpeg makes about sound photos from some phones and webcams. */
const HARMLESS = /Invalid SOS parameters|\b\d{1,2} extraneous bytes before marker/;
const TAIL_BYTES = 4096;

// libvips would answer from its cache for a file that has since changed, and hold files open.
sharp.cache(false);

function damaged(path: string, error: unknown): InputError {
  const cause = messageOf(error).trim().split("\n")[0]!.replace(`: ${path}`, "");
  return new InputError(
    `${path}: this photo is damaged or unreadable (${cause}). Copy it again or remove it.`,
  );
}

function tooLarge(path: string): InputError {
  return new InputError(
    `${path}: this photo has over ${MAX_MEGAPIXELS} megapixels. Shrink it or cut it into parts.`,
  );
}

/** The size once turned upright by the EXIF orientation. Reads only the header. */
export async function photoSize(path: string): Promise<Size> {
  const { autoOrient } = await sharp(path, { failOn: "error", limitInputPixels: false })
    .metadata()
    .catch((error: unknown) => Promise.reject(damaged(path, error)));
  if (autoOrient.width * autoOrient.height > MAX_MEGAPIXELS * 1e6) throw tooLarge(path);
  return { width: autoOrient.width, height: autoOrient.height };
}

function pipeline(path: string, size: Size | undefined, failOn: "warning" | "error"): Sharp {
  const photo = sharp(path, { autoOrient: true, failOn, limitInputPixels: MAX_MEGAPIXELS * 1e6 });
  if (size) photo.resize(size.width, size.height, { fit: "fill", kernel: "linear" });
  return photo.flatten({ background: "white" }).toColourspace("srgb").raw({ depth: "uchar" });
}

/** Decodes a photo upright, at exactly `size` if one is given. Transparent parts become white. */
export async function decodePhoto(path: string, size?: Size): Promise<Pixels> {
  const decode = async (failOn: "warning" | "error"): Promise<Pixels> => {
    const { data, info } = await pipeline(path, size, failOn).toBuffer({ resolveWithObject: true });
    return { data, width: info.width, height: info.height };
  };
  // libjpeg only warns of corrupt data, whereas libtiff warns of every microscope's private tags.
  return decode(/\.tiff?$/i.test(path) ? "error" : "warning")
    .catch((error: Error) =>
      HARMLESS.test(error.message) ? decode("error") : Promise.reject(error),
    )
    .catch((error: Error) => {
      throw error.message.includes("pixel limit") ? tooLarge(path) : damaged(path, error);
    });
}

/** Throws where any part of the photo fails to decode. */
export async function verifyPhoto(path: string): Promise<void> {
  await decodePhoto(path, { width: 16, height: 16 });
}

/** Whether a JPEG or PNG lacks the mark that closes it. A long trailer can hide a JPEG's. */
function mayBeCutShort(path: string): boolean {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const tail = Buffer.allocUnsafe(Math.min(size, TAIL_BYTES));
    readSync(file, tail, 0, tail.length, size - tail.length);
    if (/\.png$/i.test(path)) return !tail.includes("IEND");
    // The end of the image must follow the last start of scan, or it is a thumbnail's.
    const end = tail.lastIndexOf("ffd9", undefined, "hex");
    return /\.jpe?g$/i.test(path) && end <= tail.lastIndexOf("ffda", undefined, "hex");
  } finally {
    closeSync(file);
  }
}

/** `photoSize` that also catches a copy which broke off, at nearly no cost for a whole one. */
export async function wholePhotoSize(path: string): Promise<Size> {
  const size = await photoSize(path);
  if (mayBeCutShort(path)) await verifyPhoto(path);
  return size;
}
