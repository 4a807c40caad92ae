import pMap from "p-map";
import { InputError } from "../../files/errors.js";
import { gallery, note } from "../blocks.js";
import type { Content } from "../html.js";
import {
  colorKey,
  MARK_STYLE,
  markedPhoto,
  type KeyEntry,
  type MarkedPhoto,
} from "./marked-photo.js";

/** A page shows at most this many photos, which share this many pixels. Both bound its size. */
export const MAX_PHOTOS = 120;
const PIXEL_BUDGET = 14e6;
const LARGEST_SIDE = 900;

/** A photo that vanished since it was scored costs its picture, not the report. */
export function unlessUnreadable(error: unknown): Content {
  if (error instanceof InputError) return note(error.message);
  throw error;
}

/** `total` counts the photos that there would be without the limit. */
export async function photoGallery(
  photos: readonly MarkedPhoto[],
  key: readonly KeyEntry[],
  total = photos.length,
): Promise<Content> {
  const shown = photos.slice(0, MAX_PHOTOS);
  const side = Math.min(LARGEST_SIDE, Math.sqrt(PIXEL_BUDGET / shown.length));
  const figures = await pMap(shown, (photo) => markedPhoto(photo, side).catch(unlessUnreadable), {
    concurrency: 2,
  });
  return [
    MARK_STYLE,
    key.length > 0 && colorKey(key),
    gallery(figures, shown.length > 2 ? 280 : 420),
    total > shown.length && note(`The first ${shown.length} of ${total} are shown.`),
  ];
}
