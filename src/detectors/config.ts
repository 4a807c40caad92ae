// Which detectors there are, and their settings. Nothing here loads the engine.
import { z } from "zod";
import { type DetectorName, detectorNames } from "./names.js";

const settingsSchema = z.object({
  /** Multiplies the channels of every layer. */
  width: z
    .number()
    .min(1 / 16)
    .max(2),
  /** The share of the box loss that is 1 - NWD, and NWD's scale: about an object's side. */
  nwd: z.number().min(0).max(1),
  nwdPixels: z.number().positive(),
  /** RT-DETR-SoilCuc's changes to RT-DETR's network. */
  adown: z.boolean(),
  gelan: z.boolean(),
  orepa: z.boolean(),
  /** A DETR's queries for each window, and how many of them learn each object. */
  queries: z.int().min(1).max(3000),
  matches: z.int().min(1).max(10),
  /** Of Deformable DETR's transformer, in training. */
  dropout: z.number().min(0).max(0.9),
  /** A ResNet's normalisation, stem and first stage stay as they were loaded. */
  frozenNorm: z.boolean(),
});

/** The `network` of a recipe. What it leaves out follows from the detector's name. */
export const networkSchema = z.strictObject(settingsSchema.partial().shape);
export type Network = z.output<typeof networkSchema>;

/** All that it takes to rebuild a detector before loading its weights. */
export const detectorSchema = networkSchema.extend({
  name: z.enum(detectorNames),
  classCount: z.int().min(1).max(10_000),
  /** The side of the square views that a DETR trains on, and in which it searches a photo. */
  window: z.int().min(32).optional(),
});
export type DetectorConfig = z.output<typeof detectorSchema>;
export type Settled = Required<DetectorConfig>;

export type Family = "sprout" | "yolo" | "rtdetr" | "deformable-detr" | "faster-rcnn" | "fcos";

export function familyOf(name: DetectorName): Family {
  return (
    (["sprout", "rtdetr", "deformable-detr", "faster-rcnn", "fcos"] as const).find((family) =>
      name.startsWith(family),
    ) ?? "yolo"
  );
}

/** Fills in the published values. */
export function settle(config: DetectorConfig): Settled {
  const isSoilCuc = config.name === "rtdetr-soilcuc";
  return {
    ...{ width: 1, nwd: isSoilCuc ? 0.5 : 0, nwdPixels: 32 },
    ...{ adown: isSoilCuc, gelan: isSoilCuc, orepa: isSoilCuc },
    ...{ queries: 300, matches: 1, window: 640, dropout: 0 },
    frozenNorm: familyOf(config.name) !== "rtdetr",
    ...Object.fromEntries(Object.entries(config).filter(([, value]) => value !== undefined)),
    ...{ name: config.name, classCount: config.classCount },
  };
}

const OWN_SETTINGS: Record<Family, (keyof Network)[]> = {
  sprout: ["frozenNorm"],
  yolo: [],
  rtdetr: ["adown", "gelan", "orepa", "queries", "matches", "frozenNorm"],
  "deformable-detr": ["queries", "matches", "dropout", "frozenNorm"],
  "faster-rcnn": ["frozenNorm"],
  fcos: ["frozenNorm"],
};

export function settingsOf(name: DetectorName): (keyof Network)[] {
  return ["width", "nwd", "nwdPixels", ...OWN_SETTINGS[familyOf(name)]];
}

export function resNetDepth(name: DetectorName): 18 | 50 {
  return name.endsWith("r50") || name === "deformable-detr" ? 50 : 18;
}
