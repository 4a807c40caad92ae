// What each detector offers to methods, known from its name. Nothing here loads the engine.
import { type Family, familyOf } from "./config.js";
import type { DetectorName } from "./names.js";

/** `doubt` is a loss that heeds a `TaughtBox`'s doubts. The others are members of `Detector`. */
export type Capability = "features" | "dense" | "regions" | "doubt";

const CAPABILITIES: Record<Family, readonly Capability[]> = {
  sprout: ["features", "dense", "doubt"],
  yolo: ["features", "dense", "doubt"],
  fcos: ["features", "dense", "doubt"],
  "faster-rcnn": ["features", "regions", "doubt"],
  rtdetr: ["features"],
  "deformable-detr": ["features"],
};

export function capabilitiesOf(name: DetectorName): readonly Capability[] {
  return CAPABILITIES[familyOf(name)];
}
