// Results are plain JSON. An undefined value is null, and the `reasons` beside it says why under
// the same key. Percentages run to 100 and fractions to 1. Times are in the trial's unit, except
// in `indices`, where the catalogue gives the unit.
import type { Levels } from "./dish.js";
import type { TimeUnit } from "./options.js";

/** A 95% confidence interval. */
export interface Bounds {
  low: number;
  high: number;
}

/** Field name to a sentence on why that field is null. */
export type Reasons = Record<string, string>;

/** A point of a fitted curve, with its pointwise 95% band where there is one. */
export interface CurvePoint {
  /** Time, or the level of a factor. */
  x: number;
  percent: number;
  low: number | null;
  high: number | null;
}

export interface IndexDefinition {
  /** Key in `indices`. */
  key: string;
  label: string;
  formula: string;
  /** Empty for a pure number. */
  unit: string;
  /** One of the few that most papers print. */
  common: boolean;
}

/** Least-squares Hill curve y = a·tᵇ/(cᵇ + tᵇ) of cumulative percent. It has no valid errors. */
export interface HillFit {
  a: number;
  b: number;
  c: number;
  t10: number;
  t90: number;
  /** t90 - t10. */
  uniformity: number;
  /** Time to 50% of the seeds sown; null if never reached. */
  t50OfSown: number | null;
  /** Null when b ≤ 1. */
  timeOfMaxRate: number | null;
  /** Area under the curve up to the last look, in percent × time. */
  area: number;
  meanTime: number;
  skewness: number;
}

export interface DishResult {
  name: string;
  levels: Levels;
  block: string | null;
  /** Position in `treatments`. */
  treatment: number;
  seeds: number;
  germinated: number;
  lost: number;
  germinationPercent: number;
  /** Mean of the times at which germination was first seen. */
  meanTime: number | null;
  /** By the keys of the index catalogue. */
  indices: Record<string, number | null>;
  hill: HillFit | null;
  /** For meanTime, hill and index keys. */
  reasons: Reasons;
}

export type FitParameters<T> = Record<"t50" | "slope" | "fraction", T>;

/** Interval-censored F(t) = fraction / (1 + (t50 / t)^slope). t50 is of the seeds that germinate. */
export interface GerminationFit extends FitParameters<number | null> {
  status: "ok" | "fraction_at_1" | "not_identified" | "no_germination" | "one_look";
  /** Why the parameters are null, or why the fit is not reliable. */
  reason: string | null;
  /** At least 10 germinated, t50 inside the looks, errors under 15% (t50) and 35% (slope). */
  reliable: boolean;
  logLik: number | null;
  /** Standard errors that take seeds as independent. */
  se: FitParameters<number | null>;
  /** Standard errors by dish; null with one dish. */
  clusterSe: FitParameters<number | null>;
  /** The intervals to report. */
  intervals: FitParameters<Bounds | null>;
  /** Times to 10% and 90% of the seeds that germinate. */
  t10: number | null;
  t90: number | null;
  /** Time to 50% of the seeds sown; null if never reached. */
  t50OfSown: number | null;
  /** Where no curve can be fitted: the span (after, by] in which germination reached its half. */
  t50Within: { after: number; by: number } | null;
  /** From time 0 to the last look; empty without a fit. */
  curve: CurvePoint[];
}

/** Mean over the dishes in which the value is defined. */
export interface DishMean {
  mean: number | null;
  /** Null with fewer than two dishes. */
  se: number | null;
  dishes: number;
}

/** Advisory check of the range between replicates, in percentage points. */
export interface Tolerance {
  mean: number;
  range: number;
  tolerated: number;
  within: boolean;
}

/** Dish values that are compared. */
export type Response = "germinationPercent" | "meanTime" | "germinationIndex" | "vigorIndex";

export interface TreatmentResult {
  /** Such as "nacl 100, temp 25", or the bare level with one named factor. */
  label: string;
  levels: Levels;
  isControl: boolean;
  dishes: number;
  seeds: number;
  germinated: number;
  lost: number;
  /** Pooled over the dishes, of the seeds sown. */
  germinationPercent: number;
  /** With one dish it covers the sampling of seeds only. */
  germinationInterval: Bounds;
  /** Pooled over the germinated seeds. */
  meanTime: number | null;
  meanTimeInterval: Bounds | null;
  /** Means of the dishes' own values. */
  dishMeans: { germinationPercent: DishMean; meanTime: DishMean };
  /** Percent of the control's germination, and 100 minus that. */
  relativeGermination: number | null;
  relativeInjury: number | null;
  fit: GerminationFit;
  /** Observed cumulative germination (Turnbull), to draw as steps. Starts at time 0. */
  observed: { time: number; percent: number }[];
  hill: HillFit | null;
  /** By the keys of the index catalogue. */
  indices: Record<string, DishMean>;
  /** A shared letter means "not shown to differ". Null where there was no test. */
  letters: Record<Response, string | null>;
  tolerance: Tolerance | null;
  /** For meanTime, meanTimeInterval, relativeGermination, hill, tolerance and index keys. */
  reasons: Reasons;
}

export interface AnovaTerm {
  /** "treatment", "block", a factor, or "a × b". */
  term: string;
  df: number;
  residualDf: number;
  f: number;
  p: number;
}

export interface PairTest {
  /** Positions in `treatments`. */
  first: number;
  second: number;
  /** First minus second, on the scale of the test. */
  difference: number;
  /** Adjusted for the number of pairs. */
  p: number;
}

export interface Comparison {
  response: Response;
  label: string;
  /** A sentence for the methods: scale, test and level. */
  method: string;
  /** Why nothing was tested; `anova` and `pairs` are then empty. */
  reason: string | null;
  /** "treatment" first, then the block and, with several factors, effects and interactions. */
  anova: AnovaTerm[];
  /** Every pair; with more than 100 treatments, only the pairs with a control. */
  pairs: PairTest[];
}

/** Whether whole curves differ, by shuffling dishes (within blocks) between treatments. */
export interface CurveTest {
  method: string;
  /** One log-logistic curve per treatment against one for all; it takes seeds as independent. */
  likelihoodRatio: { statistic: number; df: number } | null;
  p: number;
  permutations: number;
  /** For up to 6 treatments. `adjustedP` is Holm's. */
  pairs: {
    first: number;
    second: number;
    p: number;
    adjustedP: number;
    permutations: number;
    likelihoodRatio: number | null;
  }[];
  /** Set where there are too few dishes for a pair to reach significance. */
  note: string | null;
}

export interface Estimate {
  value: number;
  interval: Bounds | null;
}

/** Final germination against a numeric factor, at one level of the other factors. */
export interface DoseResponse {
  factor: string;
  /** Levels of the other factors; empty with one factor. */
  within: Levels;
  /** Positions in `treatments`, by rising dose. Their percentages are the points to draw. */
  treatments: number[];
  /** The dose of each of `treatments`, as a number even where the level is "CK" or "50 mM". */
  doses: number[];
  /** "none" where no curve is supported; `summary` says why. */
  shape: "falling" | "rising" | "hormesis" | "none";
  formula: string | null;
  /** Dose that halves the control's germination, or gives half the rise. Signed as the factor is. */
  ec50: Estimate | null;
  ec10: Estimate | null;
  ec90: Estimate | null;
  /** The two doses around the EC50, where the curve's slope is undetermined. */
  ec50Between: [number, number] | null;
  /** The EC50 lies outside the doses tested. */
  extrapolated: boolean;
  slope: number | null;
  /** Fitted germination at dose 0. */
  controlPercent: number | null;
  /** Brain-Cousens f, where it could be fitted. Hormesis is claimed if its interval is above 0. */
  hormesis: Estimate | null;
  curve: CurvePoint[];
  /** In plain words. */
  summary: string;
}

export interface ThresholdModel {
  model: "hydrotime" | "halotime" | "thermal time" | "hydrothermal time";
  factors: string[];
  /** Levels of the other factors. */
  within: Levels;
  /** Positions in `treatments` of those that were fitted. */
  treatments: number[];
  formula: string;
  /** Why the model does not suit these data; `parameters` is then empty. */
  reason: string | null;
  parameters: (Estimate & { key: string; label: string; unit: string })[];
  logLik: number | null;
  /** Share of the variation in the observed curves (or rates) that the model explains. */
  rSquared: number | null;
  /** Fitted time courses; empty for thermal time. */
  curves: { treatment: number; points: { time: number; percent: number }[] }[];
  /** Thermal time only: 1/t50 at each temperature, with the line's value where it was fitted. */
  rates: { temperature: number; rate: number; fitted: number | null }[];
  /** In plain words, with any caution. */
  summary: string;
}

export interface GerminationAnalysis {
  /** The main result in a few plain sentences. */
  finding: string;
  warnings: string[];
  timeUnit: TimeUnit;
  /** False where each dish was looked at once: every time is then null. */
  timed: boolean;
  factors: { name: string; numeric: boolean; levels: (string | number)[] }[];
  settings: { alpha: number; energyDay: number | null; dailyGrid: boolean; control: Levels | null };
  /** Numeric levels ascend; others keep the order in which they first appear. */
  treatments: TreatmentResult[];
  /** In the order given. */
  dishes: DishResult[];
  /** The indices that these data allow, in the order to print. */
  indexCatalog: IndexDefinition[];
  /** Defines the symbols of the catalogue's formulas. */
  indexNotation: string;
  comparisons: Comparison[];
  curveTest: CurveTest | null;
  doseResponses: DoseResponse[];
  thresholdModels: ThresholdModel[];
  /** Sentences for a methods paragraph, on what was really done. */
  methods: string[];
}
