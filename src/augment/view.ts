import type { Size } from "../boxes/box.js";
import type { ColorMap } from "./color.js";
import type { Filter } from "./filters.js";
import type { Patch } from "./patch.js";

/** One patch, or the four of a mosaic, with one change of colour. */
export interface Layer {
  patches: Patch[];
  color?: ColorMap;
  filters?: Filter[];
}

/** The recipe for one input image, as plain data. Several layers are blended equally (mixup). */
export interface View extends Size {
  layers: Layer[];
}

export function patchesOf(view: View): Patch[] {
  return view.layers.flatMap(({ patches }) => patches);
}

/** The same geometry in the photos' own colours. */
export function uncolored({ width, height, layers }: View): View {
  return { width, height, layers: layers.map(({ patches }) => ({ patches })) };
}
