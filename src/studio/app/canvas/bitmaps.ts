import { pictureAddress, request } from "../server.js";

/** What the panes beside a photo take of the screen's width. */
const PANES_PX = 512;
const stageSide = devicePixelRatio * Math.max(screen.width - PANES_PX, screen.height);
/** A photo is first shown at a size that fills the stage, and in full once the user zooms past it. */
export const SIDES = { screen: stageSide <= 1024 ? 1024 : 1600, full: 8192 };
const KEPT_PIXELS = 80e6;

const kept = new Map<string, { bitmap: Promise<ImageBitmap>; pixels: number }>();

/** A decoded photo. The latest stay in memory, so asking ahead makes the next one instant. */
export function bitmapOf(photo: string, side = SIDES.screen): Promise<ImageBitmap> {
  const address = pictureAddress(photo, side);
  const entry = kept.get(address) ?? {
    pixels: 0,
    bitmap: request(address).then(async (response) => createImageBitmap(await response.blob())),
  };
  kept.delete(address);
  kept.set(address, entry);
  entry.bitmap.then(
    ({ width, height }) => {
      entry.pixels = width * height;
      let room = KEPT_PIXELS;
      for (const [key, { pixels }] of [...kept].reverse()) {
        if (room < 0) kept.delete(key);
        room -= pixels;
      }
    },
    () => kept.delete(address),
  );
  return entry.bitmap;
}
