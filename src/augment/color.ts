import type { Random } from "../random/random.js";

/** `out = rgb * matrix + offset`, with the matrix row after row and colours from 0 to 1. */
export interface ColorMap {
  matrix: number[];
  offset: number[];
}

export const SAME_COLORS: ColorMap = { matrix: [1, 0, 0, 0, 1, 0, 0, 0, 1], offset: [0, 0, 0] };

/** The largest changes at strength 1: natural logarithms of factors, and hue in radians. */
const RANGE = { brightness: 0.3, contrast: 0.3, saturation: 0.5, hue: 0.2, whiteBalance: 0.08 };
const PIVOT = 0.45;

/** Brightness, contrast, saturation, hue and white balance, which together are one affine map. */
export function drawColorMap(random: Random, strength: number): ColorMap {
  const draw = (range: number): number => random.uniform(-range, range) * strength;
  const brightness = Math.exp(draw(RANGE.brightness));
  const contrast = Math.exp(draw(RANGE.contrast));
  const saturation = Math.exp(draw(RANGE.saturation));
  const hue = draw(RANGE.hue);
  const gains = [0, 1, 2].map(() => brightness * Math.exp(draw(RANGE.whiteBalance)));
  const matrix = [0, 1, 2].flatMap((from) =>
    gains.map((gain, to) => {
      // Grey stays as it is; what differs from grey turns about the grey axis, and is scaled.
      const turned = (2 / 3) * Math.cos(hue + ((to - from) * 2 * Math.PI) / 3);
      return gain * contrast * (1 / 3 + saturation * turned);
    }),
  );
  return { matrix, offset: gains.map((gain) => gain * PIVOT * (1 - contrast)) };
}
