import type { Levels } from "./dish.js";

export type TimeUnit = "minute" | "hour" | "day" | "week";

export const daysPer: Record<TimeUnit, number> = {
  minute: 1 / 1440,
  hour: 1 / 24,
  day: 1,
  week: 7,
};

/** What a numeric factor measures. Water potential is in MPa and may be given without its sign. */
export type FactorRole = "water" | "salt" | "temperature" | "dose" | "category";

export interface ComparisonOptions {
  /**
   * The control: levels of one or more factors, or a bare value that one factor has. With two
   * factors, `{ nacl: 0 }` gives each temperature its own control. By default, a level named like
   * "control", "CK" or "untreated", or a dose of 0.
   */
  control?: Levels | string | number;
  /** Level of the tests. Intervals are always 95%. Default 0.05. */
  alpha?: number;
  /** By default Tukey's test, or Games-Howell for times and indices whose variances differ. */
  pairwise?: "tukey" | "games-howell";
}

export interface GerminationOptions extends ComparisonOptions {
  /** Unit of every time in the dishes. Default "day". */
  timeUnit?: TimeUnit;
  /** Day of germination energy. By default the day on which most seeds of the trial germinated. */
  energyDay?: number;
  /** Bin to whole days before indices that depend on the schedule. Set it for photo series. */
  dailyGrid?: boolean;
  /** Column name to role, where its name and values do not tell. Chooses the threshold model. */
  roles?: Record<string, FactorRole>;
  /** Seed of the permutation test. Default 0. */
  seed?: number;
}
