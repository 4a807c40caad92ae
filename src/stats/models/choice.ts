import { smallest } from "../../lists/numbers.js";
import { amountOf, seriesAlong, type Factor } from "../design.js";
import type { TimeUnit } from "../options.js";
import type { ThresholdModel } from "../results.js";
import type { AnalyzedTreatment } from "../treatment.js";
import { stressTime } from "./hydrotime.js";
import { ratesOf, thermalTime } from "./thermal-time.js";
import { thresholdResult } from "./threshold.js";

function spans(factor: Factor, members: readonly AnalyzedTreatment[], levels: number): boolean {
  return new Set(members.map((member) => amountOf(factor, member))).size >= levels;
}

/** Hydrothermal time holds up to the optimum, which is read off the wettest level. */
function belowOptimum(
  water: Factor,
  temperature: Factor,
  members: readonly AnalyzedTreatment[],
): AnalyzedTreatment[] {
  const stress = (member: AnalyzedTreatment): number => Math.abs(amountOf(water, member));
  const least = smallest(members, stress);
  const { rates, optimum } = ratesOf(
    temperature,
    members.filter((m) => stress(m) === least),
  );
  const warmest = rates[optimum]?.temperature ?? -Infinity;
  return members.filter((member) => amountOf(temperature, member) <= warmest);
}

/** A model that fails for one reason at every level of the other factors is refused once. */
function refusedOnce(models: ThresholdModel[]): ThresholdModel[] {
  const [first] = models;
  if (models.length < 2 || !first?.reason) return models;
  if (models.some(({ reason }) => reason !== first.reason)) return models;
  const { model, factors, formula } = first;
  const refusal = thresholdResult({ model, factors, formula, within: {} }, [], first.reason);
  return [{ ...refusal, treatments: models.flatMap(({ treatments }) => treatments) }];
}

/** The models that the factors' roles call for, wherever there are four or more levels. */
export function thresholdModels(
  factors: readonly Factor[],
  treatments: readonly AnalyzedTreatment[],
  timeUnit: TimeUnit,
): ThresholdModel[] {
  const single = factors
    .filter(({ role }) => role === "water" || role === "salt" || role === "temperature")
    .flatMap((factor) =>
      refusedOnce(
        seriesAlong(treatments, [factor])
          .filter(({ members }) => members.length >= 4)
          .map(({ within, members }) =>
            factor.role === "temperature"
              ? thermalTime(factor, within, members, timeUnit)
              : stressTime(factor, null, within, members, timeUnit),
          ),
      ),
    );
  const water = factors.find(({ role }) => role === "water");
  const temperature = factors.find(({ role }) => role === "temperature");
  if (!water || !temperature) return single;
  const combined = seriesAlong(treatments, [water, temperature]).flatMap(({ within, members }) => {
    const cool = belowOptimum(water, temperature, members);
    const enough = spans(water, cool, 4) && spans(temperature, cool, 3);
    return enough ? [stressTime(water, temperature, within, cool, timeUnit)] : [];
  });
  return [...single, ...combined];
}
