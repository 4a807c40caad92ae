import {
  area,
  type Box,
  center,
  intersection,
  type LabeledBox,
  shiftBox,
  type TaughtBox,
} from "../boxes/box.js";
import { clamp, sumOf } from "../lists/numbers.js";
import type { Random } from "../random/random.js";
import { drawColorMap } from "./color.js";
import { drawFilters } from "./filters.js";
import {
  footprint,
  type Patch,
  photoToView,
  type ScaledPhoto,
  sizeOf,
  untilted,
  UPRIGHT,
  wholeOf,
  within,
} from "./patch.js";
import type { Layer, View } from "./view.js";

/** Objects to learn, and regions that are taught neither as objects nor as background. */
export interface Labels {
  boxes: TaughtBox[];
  ignored: Box[];
}

/** A photo to draw views from. Its labels, true or not, cover `region`, and views stay inside it. */
export interface Source extends Labels {
  photo: ScaledPhoto;
  region: Box;
}

export interface TrainingView extends View, Labels {
  /** Multiplies the view's losses; 1 if absent. */
  weight?: number;
  /** What it was drawn from; of a mosaic or blend, the first part. */
  source?: Source;
}

export interface Augmentation {
  /** Views are enlarged or shrunk by up to this factor. */
  zoom: number;
  /** One side is stretched against the other by up to this factor. */
  stretch: number;
  /** 0 leaves colours as they are; 1 suits ordinary changes of light. */
  color: number;
  /** Vertical flips and quarter turns, which suit photos taken from above. */
  turns: boolean;
  /** With `turns`, the share of crops that are also turned by any angle. */
  spin: number;
  /** The shares of views that are mosaics of four photos, and blends of two. */
  mosaic: number;
  mixup: number;
  /** The share of crops that are placed over an object, rather than anywhere. */
  focus: number;
  /** The chance of each of: blur, median blur, grey, and equalised contrast. */
  filters?: number;
}

/** An object with less of its box in view may have lost the part that tells its class. */
export const MIN_VISIBLE = 0.5;

/** A box of a class drawn by the root of its frequency, so that rare classes are seen more. */
function pickObject(boxes: LabeledBox[], random: Random): LabeledBox {
  const counts = new Map<number, number>();
  for (const { classId } of boxes) counts.set(classId, (counts.get(classId) ?? 0) + 1);
  let left = random.uniform(
    0,
    [...counts.values()].reduce((sum, n) => sum + Math.sqrt(n), 0),
  );
  const chosen = [...counts].find(([, count]) => (left -= Math.sqrt(count)) <= 1e-9)![0];
  return random.pick(boxes.filter(({ classId }) => classId === chosen));
}

/** A random crop of `source` that lands in `frame`, and fills it if the photo is large enough. */
export function drawPatch(
  source: Source,
  frame: Box,
  settings: Augmentation,
  random: Random,
): Patch {
  const { region, boxes } = source;
  const transpose = settings.turns && random.chance(0.5);
  const zoom = random.logUniform(1 / settings.zoom, settings.zoom);
  const stretch = Math.sqrt(random.logUniform(1 / settings.stretch, settings.stretch));
  const object =
    boxes.length > 0 && random.chance(settings.focus) && center(pickObject(boxes, random));

  /** Along one axis of the photo, where the crop is cut and where it lands. */
  const place = (axis: "x" | "y", scale: number): { from: number[]; to: number[] } => {
    const lands = transpose === (axis === "x") ? "y" : "x";
    const [start, end] = [region[`${axis}1`], region[`${axis}2`]];
    const room = frame[`${lands}2`] - frame[`${lands}1`];
    const wanted = Math.max(1, Math.round(room / scale));
    const taken = Math.min(wanted, end - start);
    const filled = taken === wanted ? room : Math.max(1, Math.round(taken * scale));
    const middle = object
      ? object[axis] + random.uniform(-0.35, 0.35) * taken
      : random.uniform(start, end);
    const from = Math.min(Math.max(Math.round(middle - taken / 2), start), end - taken);
    const to = frame[`${lands}1`] + random.integer(room - filled + 1);
    return { from: [from, from + taken], to: [to, to + filled] };
  };
  const [x, y] = [place("x", zoom * stretch), place("y", zoom / stretch)];
  const box = (xs: number[], ys: number[]): Box => ({
    x1: xs[0]!,
    y1: ys[0]!,
    x2: xs[1]!,
    y2: ys[1]!,
  });
  const patch = {
    photo: source.photo,
    source: box(x.from, y.from),
    target: transpose ? box(y.to, x.to) : box(x.to, y.to),
    transpose,
    flipX: random.chance(0.5),
    flipY: settings.turns && random.chance(0.5),
  };
  const spins = settings.turns && settings.spin && random.chance(settings.spin);
  return spins ? tilted(patch, region, random.uniform(-Math.PI / 4, Math.PI / 4)) : patch;
}

/** Moved as far as keeps it inside `region`. It stays upright where there is no room. */
function tilted(patch: Patch, region: Box, tilt: number): Patch {
  const around = footprint({ ...patch, tilt });
  const [dx, dy] = (["x", "y"] as const).map((axis) => {
    const least = region[`${axis}1`] - around[`${axis}1`];
    const most = region[`${axis}2`] - around[`${axis}2`];
    return least <= most ? clamp(0, least, most) : undefined;
  });
  if (dx === undefined || dy === undefined) return patch;
  return { ...patch, tilt, source: shiftBox(patch.source, dx, dy) };
}

/** A photo's labels in the pixels of a view. Objects mostly cut off become ignored regions. */
export function labelsInView({ boxes, ignored }: Labels, patch: Patch): Labels {
  const labels: Labels = { boxes: [], ignored: [] };
  const seen = <T extends Box>(box: T): T => within(box, patch.source);
  for (const box of boxes.map((each) => untilted(each, patch))) {
    if (area(seen(box)) === 0) continue;
    const { width, height } = sizeOf(patch.source);
    // An object larger than the crop can never be seen whole, and is learnt from its parts.
    const mostVisible = Math.min(box.x2 - box.x1, width) * Math.min(box.y2 - box.y1, height);
    const isTaught = area(seen(box)) >= MIN_VISIBLE * mostVisible;
    (isTaught ? labels.boxes : labels.ignored).push(photoToView(seen(box), patch));
  }
  for (const region of ignored.map((each) => seen(untilted(each, patch)))) {
    if (area(region) > 0) labels.ignored.push(photoToView(region, patch));
  }
  return labels;
}

function mosaicFrames(side: number, random: Random): Box[] {
  const [x, y] = [0, 1].map(() => Math.round(side * random.uniform(0.3, 0.7))) as [number, number];
  return [
    { x1: 0, y1: 0, x2: x, y2: y },
    { x1: x, y1: 0, x2: side, y2: y },
    { x1: 0, y1: y, x2: x, y2: side },
    { x1: x, y1: y, x2: side, y2: side },
  ];
}

/** A strongly augmented square view of `source`. Mosaic and mixup take their other photos from `others`. */
export function drawView(
  source: Source,
  others: readonly Source[],
  side: number,
  settings: Augmentation,
  random: Random,
): TrainingView {
  const view: TrainingView = {
    ...{ width: side, height: side, layers: [] },
    ...{ boxes: [], ignored: [], source },
  };
  const drawLayer = (first: Source): Layer => {
    const frames = random.chance(settings.mosaic) ? mosaicFrames(side, random) : [wholeOf(view)];
    const patches = random.shuffled(frames).map((frame, at) => {
      const from = at === 0 ? first : random.pick(others);
      const patch = drawPatch(from, frame, settings, random);
      const { boxes, ignored } = labelsInView(from, patch);
      view.boxes = view.boxes.concat(boxes);
      view.ignored = view.ignored.concat(ignored);
      return patch;
    });
    return {
      patches,
      color: drawColorMap(random, settings.color),
      filters: drawFilters(settings.filters ?? 0, random),
    };
  };
  view.layers.push(drawLayer(source));
  if (random.chance(settings.mixup)) view.layers.push(drawLayer(random.pick(others)));
  return view;
}

const ERASURES = { most: 5, sideShare: 0.2 };

/**
 * Random erasing (Zhong et al. 2020): covers a few rectangles, each with one pixel of the photo
 * stretched over it. An object that they mostly hide becomes an ignored region.
 */
export function withErasures<T extends TrainingView>(view: T, random: Random): T {
  const [first, ...others] = view.layers as [Layer, ...Layer[]];
  const { photo, source } = first.patches[0]!;
  const rectangleIn = (frame: Box, sideShare: number): Box => {
    const [[x1, x2], [y1, y2]] = (["x", "y"] as const).map((axis) => {
      const room = frame[`${axis}2`] - frame[`${axis}1`];
      const length = 1 + random.integer(room * sideShare);
      const start = frame[`${axis}1`] + random.integer(room - length + 1);
      return [start, start + length];
    }) as [[number, number], [number, number]];
    return { x1, y1, x2, y2 };
  };
  const erasures = Array.from({ length: 1 + random.integer(ERASURES.most) }, (): Patch => {
    const target = rectangleIn(wholeOf(view), ERASURES.sideShare);
    return { photo, source: rectangleIn(source, 0), target, ...UPRIGHT };
  });
  const isHidden = (box: Box): boolean =>
    sumOf(erasures, ({ target }) => intersection(box, target)) > (1 - MIN_VISIBLE) * area(box);
  return {
    ...view,
    layers: [{ ...first, patches: [...first.patches, ...erasures] }, ...others],
    boxes: view.boxes.filter((box) => !isHidden(box)),
    ignored: [...view.ignored, ...view.boxes.filter(isHidden)],
  };
}
