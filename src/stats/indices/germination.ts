import { largest, sumOf } from "../../lists/numbers.js";
import { timeToCount, type Course, type Look } from "./course.js";
import { derived, index, type Index, type IndexValue } from "./definition.js";

export const indexNotation =
  "N seeds were sown and G germinated; GP = 100G/N. Look i of k was on day tᵢ, the last on day T. " +
  "It found nᵢ newly germinated seeds, Cᵢ in all, or Pᵢ percent. MGT is the mean germination " +
  "time and s the standard deviation of the germination times.";

export function maguire({ grid }: Course): number {
  return sumOf(grid, ({ n, t }) => n / t);
}

const accumulated = ({ grid }: Course): number => sumOf(grid, ({ C, t }) => C / t);
const timson = ({ grid }: Course): number => sumOf(grid, ({ P }) => P);
const melville = ({ looks, T }: Course): number => sumOf(looks, ({ n, t }) => (T - t) * n);
const shmueli = ({ grid }: Course): number => sumOf(grid, ({ n }, i) => n * (grid.length - 1 - i));
const peakCount = ({ grid }: Course): number => largest(grid, ({ n }) => n);
const peakValue = ({ grid }: Course): number => largest(grid, ({ P, t }) => P / t);
const firstTime = ({ looks }: Course): number => looks.find(({ n }) => n > 0)!.t;
const lastTime = ({ looks }: Course): number => looks.findLast(({ n }) => n > 0)!.t;
const coolbear = (course: Course): IndexValue => timeToCount(course, (course.G + 1) / 2);
const timeTo = (course: Course, share: number): IndexValue => timeToCount(course, share * course.G);
const timeVariance = ({ squares, timed }: Course): number => squares / (timed - 1);
const rateVariance = (course: Course): number => timeVariance(course) / course.MGT ** 4;

function djavanshir(looks: readonly Look[]): number {
  let speeds = 0;
  let best = 0;
  looks.forEach(({ P, t }, at) => {
    speeds += P / t;
    best = Math.max(best, ((P / 10) * speeds) / (at + 1));
  });
  return best;
}

function peakTime(course: Course): number {
  const most = peakCount(course);
  return course.grid.find(({ n }) => n === most)!.t;
}

function uncertainty({ grid, timed }: Course): number {
  return sumOf(grid, ({ n }) => (n > 0 ? (n / timed) * Math.log2(timed / n) : 0));
}

/** Why a dish has no time, or no spread of times. */
export function tooFewGerminated({ G, timed }: Course, needed: 1 | 2): string | null {
  if (timed >= needed) return null;
  if (G === 0) return "No seed germinated.";
  return timed === 0 ? "No seed germinated after time 0." : "Only one seed has a germination time.";
}

function needing(seeds: 1 | 2, indices: Index[]): Index[] {
  return indices.map((entry) => ({
    ...entry,
    value: (course) => tooFewGerminated(course, seeds) ?? entry.value(course),
  }));
}

export function energyIndex(day: number): Index {
  const label = `Germination energy (day ${day})`;
  return index("energy", label, `P on day ${day}`, "%", ({ looks }) => {
    const look = looks.findLast(({ t }) => t <= day + 1e-9);
    return look && look.t > day - 1 + 1e-9 ? look.P : `There was no look on day ${day}.`;
  });
}

// prettier-ignore
export const amountIndices: Index[] = [
  index("germinated", "Germinated", "G", "seeds", (c) => c.G),
  index("finalPercent", "Final germination", "100G/N", "%", (c) => c.GP),
  index("arcsine", "Arcsine of final germination", "asin √(G/N)", "rad", (c) => Math.asin(Math.sqrt(c.G / c.N))),
];

// prettier-ignore
export const timeIndices: Index[] = [
  index("germinationIndex", "Germination index (new counts, Maguire)", "Σ nᵢ/tᵢ", "seeds/d", maguire),
  index("germinationIndexCumulative", "Germination index (cumulative counts)", "Σ Cᵢ/tᵢ", "seeds/d", accumulated),
  index("speedPercent", "Maguire's speed, in percent", "(100/N) Σ nᵢ/tᵢ", "%/d", (c) => (100 * maguire(c)) / c.N),
  index("accumulatedSpeedPercent", "Accumulated speed, in percent", "Σ Pᵢ/tᵢ", "%/d", (c) => (100 * accumulated(c)) / c.N),
  index("peakPercent", "Peak germination", "100 max nᵢ / N", "%", (c) => (100 * peakCount(c)) / c.N),
  index("weightedPercent", "Weighted germination", "100 Σ nᵢ(k − i + 1) / (kN)", "%", (c) => (100 * (shmueli(c) + c.timed)) / (c.grid.length * c.N)),
  index("meanDailyPercent", "Mean daily germination (MDG)", "GP/T", "%/d", (c) => c.GP / c.T),
  index("meanDailyCount", "Mean daily number germinated", "G/T", "seeds/d", (c) => c.G / c.T),
  index("timson", "Timson's index", "Σ Pᵢ", "%", timson),
  index("timsonKhanUngar", "Timson's index (Khan-Ungar)", "Σ Pᵢ / T", "%/d", (c) => timson(c) / c.grid.at(-1)!.t),
  index("george", "George's index", "Σ Cᵢ", "seeds", (c) => sumOf(c.grid, ({ C }) => C)),
  index("melville", "Melville's index", "Σ (T − tᵢ)nᵢ / N", "d", (c) => melville(c) / c.N),
  index("emergenceRate", "Emergence rate index (Shmueli-Goldberg)", "Σ nᵢ(k − i)", "seeds", shmueli),
  index("peakValue", "Peak value (PV)", "max Pᵢ/tᵢ", "%/d", peakValue),
  index("germinationValue", "Germination value (Czabator)", "PV × MDG", "(%/d)²", (c) => (peakValue(c) * c.GP) / c.T),
  index("germinationValueFromOnset", "Germination value (Djavanshir-Pourbeik, from onset)", "max over j of (Pⱼ/10) mean(Pᵢ/tᵢ), i from the first germination to j", "", (c) => djavanshir(c.grid.filter(({ C }) => C > 0))),
  index("germinationValueFromStart", "Germination value (Djavanshir-Pourbeik, from the first look)", "max over j of (Pⱼ/10) mean(Pᵢ/tᵢ), i from 1 to j", "", (c) => djavanshir(c.grid)),
  ...needing(1, [
    index("meanTimeDays", "Mean germination time (MGT)", "Σ nᵢtᵢ / G", "d", (c) => c.MGT),
    index("firstTime", "First germination", "first tᵢ with nᵢ > 0", "d", firstTime),
    index("lastTime", "Last germination", "last tᵢ with nᵢ > 0", "d", lastTime),
    index("peakTime", "Time of peak germination", "first tᵢ with the largest nᵢ", "d", peakTime),
    index("timeSpread", "Time spread", "last − first germination", "d", (c) => lastTime(c) - firstTime(c)),
    index("t50Coolbear", "t50 (Coolbear)", "t at which C = (G + 1)/2, interpolated", "d", coolbear),
    index("t50Farooq", "t50 (Farooq)", "t at which C = G/2, interpolated", "d", (c) => timeTo(c, 0.5)),
    index("t10", "t10", "t at which C = 0.1G, interpolated", "d", (c) => timeTo(c, 0.1)),
    index("t90", "t90", "t at which C = 0.9G, interpolated", "d", (c) => timeTo(c, 0.9)),
    index("t10ToT90", "Uniformity (t10 to t90)", "t90 − t10", "d", (c) => derived([timeTo(c, 0.1), timeTo(c, 0.9)], (early, late) => late - early)),
    index("rateCoolbear", "Reciprocal of t50 (Coolbear)", "1/t50", "1/d", (c) => derived([coolbear(c)], (t50) => 1 / t50)),
    index("rateFarooq", "Reciprocal of t50 (Farooq)", "1/t50", "1/d", (c) => derived([timeTo(c, 0.5)], (t50) => 1 / t50)),
    index("meanRate", "Mean germination rate", "1/MGT", "1/d", (c) => 1 / c.MGT),
    index("velocity", "Coefficient of velocity", "100/MGT", "%/d", (c) => 100 / c.MGT),
    index("speedCorrected", "Maguire's speed, corrected", "(1/G) Σ nᵢ/tᵢ", "1/d", (c) => maguire(c) / c.G),
    index("accumulatedSpeedCorrected", "Accumulated speed, corrected", "(1/G) Σ Cᵢ/tᵢ", "1/d", (c) => accumulated(c) / c.G),
    index("timsonLabouriau", "Timson's index (Labouriau)", "Σ Pᵢ / GP", "", (c) => timson(c) / c.GP),
    index("melvilleModified", "Melville's index, modified", "Σ (T − tᵢ)nᵢ / G", "d", (c) => melville(c) / c.timed),
    index("emergenceRateModified", "Emergence rate index, modified", "Σ nᵢ(k − i) / G", "", (c) => shmueli(c) / c.timed),
    index("emergenceRateBilbro", "Emergence rate index (Bilbro-Wanjura)", "G/MGT", "seeds/d", (c) => c.G / c.MGT),
    index("emergenceRateFakorede", "Emergence rate index (Fakorede)", "MGT / (G/N)", "d", (c) => (c.MGT * c.N) / c.G),
    index("uncertainty", "Uncertainty (U)", "−Σ (nᵢ/G) log₂(nᵢ/G)", "bits", uncertainty),
  ]),
  ...needing(2, [
    index("synchrony", "Synchrony (Z)", "Σ nᵢ(nᵢ − 1) / (G(G − 1))", "", (c) => sumOf(c.grid, ({ n }) => n * (n - 1)) / (c.timed * (c.timed - 1))),
    index("timeVariance", "Variance of germination time", "Σ nᵢ(tᵢ − MGT)² / (G − 1)", "d²", timeVariance),
    index("timeSd", "Standard deviation of germination time", "s", "d", (c) => Math.sqrt(timeVariance(c))),
    index("timeSe", "Standard error of MGT", "s/√G", "d", (c) => Math.sqrt(timeVariance(c) / c.timed)),
    index("timeCv", "Coefficient of variation of time, as a ratio", "s/MGT", "", (c) => Math.sqrt(timeVariance(c)) / c.MGT),
    index("rateVariance", "Variance of the mean rate", "s²/MGT⁴", "1/d²", rateVariance),
    index("rateSe", "Standard error of the mean rate", "s/(MGT² √G)", "1/d", (c) => Math.sqrt(rateVariance(c) / c.timed)),
    index("uniformityCoefficient", "Coefficient of uniformity (CUG)", "G / Σ nᵢ(tᵢ − MGT)²", "1/d²", (c) => (c.squares > 0 ? c.timed / c.squares : "All germinated at one look.")),
  ]),
];
