import { groupsOf } from "../../lists/group.js";
import { largest, sumOf } from "../../lists/numbers.js";
import { amountOf, isDose, saidOf, seriesAlong, type Factor, type Treatment } from "../design.js";
import { fTail } from "../distributions.js";
import { bandPoint, logBounds, logit, scaleBounds } from "../fitting/intervals.js";
import type { ObservedDish } from "../observations.js";
import type { DoseResponse, Estimate } from "../results.js";
import { evenGrid } from "../summaries.js";
import { figure, percent, withInterval } from "../wording.js";
import {
  fitDoseCurve,
  formulas,
  logEffectiveDose,
  pooledShare,
  shareAt,
  type DoseCurve,
  type DosedDish,
} from "./dose-curves.js";

type Fitted = Omit<DoseResponse, "factor" | "within" | "treatments" | "doses">;

function noCurve(summary: string): Fitted {
  return {
    shape: "none",
    formula: null,
    ec50: null,
    ec10: null,
    ec90: null,
    ec50Between: null,
    extrapolated: false,
    slope: null,
    controlPercent: null,
    hormesis: null,
    curve: [],
    summary,
  };
}

/** Binomial log-likelihood when each group has a share of its own. */
function saturated(groups: readonly (readonly DosedDish[])[]): number {
  return sumOf(groups, (group) => {
    const share = pooledShare(group);
    const entropy = share * Math.log(share || 1) + (1 - share) * Math.log(1 - share || 1);
    return entropy * sumOf(group, (dish) => dish.seeds);
  });
}

/** Quasi-likelihood F test of a curve against a flat line. */
function changes({ shape, parameters, logLik }: DoseCurve, dishes: readonly DosedDish[]): number {
  const df = dishes.length - parameters.length;
  const pearson = sumOf(dishes, ({ dose, seeds, germinated }) => {
    const share = shareAt(shape, parameters, dose);
    return (germinated - seeds * share) ** 2 / (seeds * share * (1 - share) + 1e-9);
  });
  const added = parameters.length - 1;
  const gain = 2 * (logLik - saturated([dishes]));
  return fTail(gain / added / Math.max(1, pearson / df), added, df);
}

/** The best-supported shape, and the Brain-Cousens f per scaled dose wherever it was fitted. */
function chooseCurve(dishes: readonly DosedDish[]): { curve: DoseCurve; f: Estimate | null } {
  const shares = groupsOf(dishes, (dish) => dish.dose).map(pooledShare);
  let curve = fitDoseCurve("falling", dishes);
  if (shares.length >= 4 && dishes.length > 4 && shares.at(-1)! > shares[0]!) {
    const rising = fitDoseCurve("rising", dishes);
    if (rising.parameters[3]! > rising.parameters[2]!) curve = rising;
  }
  const peak = largest(shares, Number);
  const humped = peak > shares[0]! && peak > shares.at(-1)!;
  if (!humped || shares.length < 5 || dishes[0]!.dose > 0) return { curve, f: null };

  const hump = fitDoseCurve("hormesis", dishes);
  const value = hump.parameters[3]!;
  const width = hump.errorOf((parameters) => parameters[3]!)?.halfWidth;
  const interval = width === undefined ? null : { low: value - width, high: value + width };
  const fitted = evenGrid(1, 80).map((dose) => shareAt("hormesis", hump.parameters, dose));
  const top = largest(fitted, Number);
  const comesDown = fitted.at(-1)! < (top + fitted[0]!) / 2;
  const shown = interval !== null && interval.low > 0 && comesDown && hump.logLik > curve.logLik;
  return { curve: shown ? hump : curve, f: { value, interval } };
}

/** `scale` turns the dishes' doses back into the factor's own, with their sign. */
function describe(
  dishes: readonly DosedDish[],
  name: string,
  scale: number,
  alpha: number,
): Fitted {
  const byDose = groupsOf(dishes, (dish) => dish.dose);
  const doses = byDose.map((group) => group[0]!.dose);
  if (dishes.length < 4) return noCurve("There are too few dishes for a curve.");
  const overall = pooledShare(dishes);
  if (overall === 0 || overall === 1) {
    return noCurve(`Germination was ${percent(100 * overall)} at every level of ${name}.`);
  }
  const { curve, f } = chooseCurve(dishes);
  const { shape, parameters, errorOf } = curve;
  const perDose = 1 / Math.abs(scale);
  const hormesis = f && {
    value: f.value * perDose,
    interval: f.interval && scaleBounds(f.interval, perDose),
  };
  if (!(changes(curve, dishes) < alpha)) {
    const rises = pooledShare(byDose.at(-1)!) > pooledShare(byDose[0]!);
    const summary =
      rises && doses.length < 4
        ? `A rising curve takes four or more levels of ${name}.`
        : `No dose-response curve describes final germination against ${name} better than a flat line.`;
    return { ...noCurve(summary), hormesis };
  }

  const effective = (effect: number): Estimate => {
    const logDose = (at: readonly number[]): number => logEffectiveDose(shape, at, effect);
    const dose = Math.exp(logDose(parameters));
    const bounds = logBounds(dose, errorOf(logDose)?.halfWidth);
    return { value: dose * scale, interval: bounds && scaleBounds(bounds, scale) };
  };
  const ec50 = effective(0.5);
  const middle = ec50.value / scale;
  const above = doses.findIndex((dose) => dose >= middle);
  const extrapolated = above <= 0;
  const base = { shape, formula: formulas[shape], controlPercent: 100 * parameters[2]!, hormesis };
  const effect =
    shape === "rising"
      ? `made half of its fitted rise from ${percent(100 * parameters[2]!)} to ${percent(100 * parameters[3]!)}`
      : "fell to half of the control's";
  const [from, to] = [0.05, 0.95].map((at) => Math.exp(logEffectiveDose(shape, parameters, at)));
  const onSlope = doses.filter((dose) => dose > from! && dose < to!).length;
  const withinReach = middle < 2;

  if (onSlope < 2 || !withinReach || ec50.interval === null) {
    const between: [number, number] | null =
      above > 0 ? [doses[above - 1]! * scale + 0, doses[above]! * scale] : null;
    const summary = between
      ? `Germination ${effect} between ${name} ${figure(between[0])} and ${figure(between[1])}; ` +
        "the doses are too few to place the EC50 more closely."
      : `Germination ${shape === "rising" ? "rose" : "fell"} with ${name}, but the EC50 lies outside the doses tested.`;
    return { ...noCurve(summary), ...base, ec50Between: between, extrapolated: !between };
  }
  return {
    ...base,
    ec50,
    ec10: effective(0.1),
    ec90: effective(0.9),
    ec50Between: null,
    extrapolated,
    slope: Math.exp(parameters[1]!),
    // Squaring puts more points at low doses, where a series of dilutions has most of its levels.
    curve: evenGrid(1, 80).map((root) => {
      const share = (at: readonly number[]): number => shareAt(shape, at, root ** 2);
      const width = errorOf((at) => logit(share(at)))?.halfWidth;
      return bandPoint(root ** 2 * scale + 0, share(parameters), width);
    }),
    summary:
      (shape === "hormesis" ? "Low doses stimulated germination (hormesis). " : "") +
      `Germination ${effect} at ${name} ${withInterval(ec50)}` +
      (extrapolated ? ", which lies outside the doses tested." : "."),
  };
}

/** For each dose-like factor with three or more levels, at each level of the other factors. */
export function doseResponses(
  factors: readonly Factor[],
  treatments: readonly Treatment<ObservedDish>[],
  alpha: number,
): DoseResponse[] {
  return factors.filter(isDose).flatMap((factor) =>
    seriesAlong(treatments, [factor])
      .filter(({ members }) => members.length >= 3)
      .map(({ within, members }) => {
        const size = (treatment: (typeof members)[number]): number =>
          Math.abs(amountOf(factor, treatment));
        const series = members.toSorted((a, b) => size(a) - size(b));
        const scale = amountOf(factor, series.at(-1)!);
        const dishes = series.flatMap((treatment) => {
          const dose = size(treatment) / Math.abs(scale);
          return treatment.units.map(({ seeds, germinated }) => ({ dose, seeds, germinated }));
        });
        const fitted = describe(dishes, factor.name, scale, alpha);
        return {
          factor: factor.name,
          within,
          treatments: series.map((treatment) => treatment.position),
          doses: series.map((treatment) => amountOf(factor, treatment)),
          ...fitted,
          summary: saidOf(within, fitted.summary),
        };
      }),
  );
}
