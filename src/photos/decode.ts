import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import sharp, { type Metadata, type Sharp, type SharpOptions } from "sharp";
import type { Size } from "../boxes/box.js";
import { BY_SERIES, type DepthRule, isDeep, mayBeDeep, seriesBits } from "./depth.js";
import { hasSpareBand, MAX_PIXELS, readHeader, unreadable } from "./header.js";

/** RGB, 8 bits a channel, row after row: [height, width, 3]. */
export interface Pixels extends Size {
  data: Uint8Array;
}

/** Complaints that libjpeg makes about sound photos from some phones and webcams. */
const HARMLESS = /Invalid SOS parameters|\b\d{1,2} extraneous bytes before marker/;
const TAIL_BYTES = 4096;

/** The size once turned upright by the EXIF orientation. Reads only the header. */
export async function photoSize(path: string): Promise<Size> {
  const { width, height } = (await readHeader(path)).autoOrient;
  return { width, height };
}

/** Brings the white of a deep series to the white of its files' format. */
interface Stretch {
  gain: number;
  space: string;
}

async function stretchOf(
  path: string,
  header: Metadata,
  rule: DepthRule,
): Promise<Stretch | undefined> {
  const bits = isDeep(header) && (await seriesBits(path, rule));
  if (!bits) return undefined;
  const gain = (header.space.endsWith("16") ? 65535 : 255) / (2 ** bits - 1);
  // libvips takes any float RGB for linear light, and would convert the stretched values again.
  return gain === 1 && header.depth === "ushort"
    ? undefined
    : { gain, space: header.space === "scrgb" ? "scrgb" : "srgb" };
}

function open(source: string, options: SharpOptions): Sharp {
  return sharp(source, { autoOrient: true, limitInputPixels: MAX_PIXELS, ...options });
}

function shrunk(photo: Sharp, size: Size | undefined): Sharp {
  const how = { fit: "fill", kernel: "linear", withoutEnlargement: true } as const;
  return size ? photo.resize(size.width, size.height, how) : photo;
}

function reopened({ data, ...size }: Pixels): Sharp {
  return sharp(data, { raw: { ...size, channels: 3 }, limitInputPixels: false });
}

async function pixelsOf(photo: Sharp, space = "srgb"): Promise<Pixels> {
  const { data, info } = await photo
    .toColourspace(space)
    .raw({ depth: "uchar" })
    .toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

/** sharp's `resize` would move the content by half a pixel, and every box found in it. */
async function enlarged(pixels: Pixels, { width, height }: Size): Promise<Pixels> {
  if (pixels.width === width && pixels.height === height) return pixels;
  return pixelsOf(
    reopened(pixels).affine([width / pixels.width, 0, 0, height / pixels.height], {
      ...{ idx: 0.5, idy: 0.5, odx: -0.5, ody: -0.5 },
      interpolator: "bilinear",
      // Up to half of it shows in the outermost pixels.
      background: "gray",
    }),
  );
}

/** Decodes a photo upright, at exactly `size` if one is given. Transparent parts become white. */
export async function decodePhoto(
  path: string,
  size?: Size,
  rule: DepthRule = BY_SERIES,
): Promise<Pixels> {
  const header = mayBeDeep(path) ? await readHeader(path) : undefined;
  const stretch = header && (await stretchOf(path, header, rule));
  const decode = async (failOn: "warning" | "error"): Promise<Pixels> => {
    // A colour profile describes the full range, of which a stretched photo used only the foot.
    const photo = open(path, { failOn, ignoreIcc: stretch !== undefined });
    if (stretch) photo.linear(stretch.gain);
    if (header?.space.startsWith("lab")) photo.pipelineColourspace("srgb");
    if (!header || !(await hasSpareBand(path, header))) {
      return pixelsOf(shrunk(photo, size).flatten({ background: "white" }), stretch?.space);
    }
    // Resizing would weigh the colours by the spare band, so that goes first.
    return pixelsOf(shrunk(reopened(await pixelsOf(photo.removeAlpha(), stretch?.space)), size));
  };
  // libjpeg only warns of corrupt data, whereas libtiff warns of every microscope's private tags.
  const pixels = await decode(/\.tiff?$/i.test(path) ? "error" : "warning")
    .catch((error: Error) =>
      HARMLESS.test(error.message) ? decode("error") : Promise.reject(error),
    )
    .catch((error: unknown) => Promise.reject(unreadable(path, error)));
  return enlarged(pixels, size ?? pixels);
}

/**
 * The photo with at least `side` pixels each way, at whichever such size costs least. `span` is the
 * whole photo at that scale, of which a last fraction of a pixel may be missing.
 */
export async function decodeSmall(
  { path, width, height }: Size & { path: string },
  side: number,
): Promise<Pixels & { span: Size }> {
  const shrink = [8, 4, 2].find((factor) => Math.min(width, height) >= factor * side);
  if (shrink && /\.jpe?g$/i.test(path)) {
    // libvips takes options after a name. For a small JPEG, setting up a resize doubles the time.
    const photo = open(`${path}[shrink=${shrink}]`, { failOn: "warning" }).removeAlpha();
    const pixels = await pixelsOf(photo).catch(() => undefined);
    if (pixels) return { ...pixels, span: { width: width / shrink, height: height / shrink } };
  }
  const span = { width: side, height: side };
  return { ...(await decodePhoto(path, span)), span };
}

/** Throws where any part of the photo fails to decode. */
export async function verifyPhoto(path: string): Promise<void> {
  await decodePhoto(path, { width: 16, height: 16 }, { bitDepth: undefined });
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
    const end = tail.lastIndexOf(Buffer.from("ffd9", "hex"));
    return /\.jpe?g$/i.test(path) && end <= tail.lastIndexOf(Buffer.from("ffda", "hex"));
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
