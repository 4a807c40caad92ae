import { saidOf } from "../design.js";
import type { ThresholdModel } from "../results.js";
import type { AnalyzedTreatment } from "../treatment.js";

/** The part of a threshold model's result that is known before fitting. */
export type Frame = Pick<ThresholdModel, "model" | "factors" | "within" | "formula">;

type Findings = Partial<Omit<ThresholdModel, keyof Frame | "treatments" | "reason">> & {
  summary: string;
};

/** A string is the reason why the model does not suit the data. */
export function thresholdResult(
  frame: Frame,
  treatments: readonly AnalyzedTreatment[],
  findings: Findings | string,
): ThresholdModel {
  const unsuited = typeof findings === "string";
  const found = unsuited ? { summary: `No ${frame.model} model is given. ${findings}` } : findings;
  return {
    ...frame,
    treatments: treatments.map((treatment) => treatment.position),
    reason: unsuited ? findings : null,
    parameters: [],
    logLik: null,
    rSquared: null,
    curves: [],
    rates: [],
    ...found,
    summary: saidOf(frame.within, found.summary),
  };
}

/** A base temperature below this is an artefact of extrapolation, in °C. */
export const coldestBase = -10;
