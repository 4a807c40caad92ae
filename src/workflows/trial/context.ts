import type { Circle } from "../../tracking/pose.js";
import type { DesignSheet } from "./design-sheet.js";
import type { Detections } from "./detections.js";
import type { GivenRegion } from "./dishes.js";
import type { Messages } from "./messages.js";
import type { TrialModel } from "./model.js";
import type { TrialSettings } from "./options.js";
import type { PhotoCache } from "../photo-cache.js";

/** What every step of one run of a trial works with. */
export interface TrialContext {
  settings: TrialSettings;
  /** The folder that holds all the photos, which results name them from. */
  root: string;
  model: TrialModel;
  design?: DesignSheet;
  regions?: GivenRegion[];
  detections: Detections;
  rims: PhotoCache<Circle[]>;
  messages: Messages;
}
