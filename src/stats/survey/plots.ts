import type { Levels } from "../dish.js";
import type { ComparisonOptions } from "../options.js";
import type { Bounds, PairTest, Reasons } from "../results.js";

/** The experimental unit of a weed survey. Its photos are subsamples. */
export interface Plot {
  name: string;
  levels: Levels;
  block?: string;
  photos: {
    /** Ground covered, in square metres. */
    area: number;
    /** Species to plants counted. A species left out counts as 0. */
    counts: Record<string, number>;
  }[];
}

/** `control` names the untreated plots. */
export interface SurveyOptions extends Omit<ComparisonOptions, "pairwise"> {
  /** Species that are the crop. All others are weeds. */
  crop?: readonly string[];
}

/** One species, or the total "All weeds". */
export interface PlantGroup {
  name: string;
  kind: "all weeds" | "weed" | "crop";
}

export interface PlotResult {
  name: string;
  levels: Levels;
  block: string | null;
  /** Position in `treatments`. */
  treatment: number;
  photos: number;
  /** Square metres photographed. */
  area: number;
  /** In the order of `groups`. */
  plants: { group: string; count: number; density: number }[];
}

export interface GroupDensity {
  group: string;
  count: number;
  /** Plants per square metre: the mean of the plots. */
  density: number;
  /** With one plot it covers counting noise only. */
  interval: Bounds;
  /** 100 × (1 - density / untreated density). Negative with more weeds than the untreated plots. */
  percentControl: number | null;
  percentControlInterval: Bounds | null;
  letters: string | null;
  /** Why a field is null. */
  reasons: Reasons;
}

export interface SurveyTreatment {
  label: string;
  levels: Levels;
  isControl: boolean;
  plots: number;
  photos: number;
  area: number;
  /** In the order of `groups`. */
  plants: GroupDensity[];
}

export interface SurveyComparison {
  group: string;
  /** Why nothing was tested. */
  reason: string | null;
  test: { f: number; df: number; residualDf: number; p: number } | null;
  /** Variance between plots over what random (Poisson) scatter would give. */
  dispersion: number | null;
  pairs: PairTest[];
}

export interface SurveyAnalysis {
  finding: string;
  warnings: string[];
  /** "All weeds" first, then each weed, then the crop. */
  groups: PlantGroup[];
  treatments: SurveyTreatment[];
  plots: PlotResult[];
  /** In the order of `groups`. */
  comparisons: SurveyComparison[];
  methods: string[];
}
