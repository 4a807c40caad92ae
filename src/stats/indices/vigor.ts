import { mean, sumOf } from "../../lists/numbers.js";
import type { Seedling } from "../dish.js";
import { variance } from "../summaries.js";
import { derived, index, type Index, type IndexValue } from "./definition.js";
import { maguire } from "./germination.js";

const unmeasured = "The seedling lengths that this needs were not measured.";

function totalLength({ root, shoot, length }: Seedling): number | undefined {
  return length ?? ((root ?? shoot) === undefined ? undefined : (root ?? 0) + (shoot ?? 0));
}

/** Seedlings of length 0 are dead. */
function uniformityByDeviation(lengths: readonly number[]): IndexValue {
  const living = lengths.filter((length) => length > 0);
  if (living.length < 2) return "Fewer than two seedlings were measured.";
  const center = mean(lengths);
  const deviation = sumOf(living, (length) => Math.abs(length - center)) / sumOf(living, (l) => l);
  return 1000 * (1 - deviation) - 50 * (1 - living.length / lengths.length);
}

function uniformityBySd(seedlings: readonly Seedling[]): IndexValue {
  const whole = seedlings.flatMap(({ root, shoot }) =>
    root !== undefined && shoot ? [{ root, shoot }] : [],
  );
  if (whole.length < 2) return "Fewer than two seedlings have both root and shoot lengths.";
  const sd = (measure: (seedling: (typeof whole)[number]) => number): number =>
    Math.sqrt(variance(whole.map(measure)));
  const penalty =
    0.75 * sd(({ shoot }) => shoot) +
    0.5 * sd(({ root }) => root) +
    2.5 * sd(({ root, shoot }) => root + shoot) +
    50 * sd(({ root, shoot }) => root / shoot);
  return 1000 - penalty;
}

/** The indices of one dish's seedlings. `timed` adds the one that needs a germination index. */
export function vigorIndices(seedlings: readonly Seedling[], timed: boolean): Index[] {
  const measured = (part: (seedling: Seedling) => number | undefined): number[] =>
    seedlings.map(part).filter((value) => value !== undefined);
  const meanOf = (values: number[]): IndexValue => (values.length ? mean(values) : unmeasured);
  const root = meanOf(measured((seedling) => seedling.root));
  const shoot = meanOf(measured((seedling) => seedling.shoot));
  const length = meanOf(measured(totalLength));
  const growth = derived([root, shoot], (r, s) => 90 * r + 10 * s);
  const uniformity = uniformityByDeviation(measured(totalLength));
  const score = derived([growth, uniformity], (g, u) => 0.7 * g + 0.3 * u);
  // With no germination there is nothing to measure, and the products are 0 at any length.
  const timesLength = (factor: number): IndexValue =>
    factor === 0 ? 0 : derived([length], (l) => factor * l);

  // prettier-ignore
  return [
    index("rootLength", "Root length", "mean of the seedlings", "as measured", () => root),
    index("shootLength", "Shoot length", "mean of the seedlings", "as measured", () => shoot),
    index("seedlingLength", "Seedling length (L)", "mean of root + shoot", "as measured", () => length),
    ...(timed ? [index("vigorIndex", "Vigour index (germination index × length)", "L Σ nᵢ/tᵢ", "", (c) => timesLength(maguire(c)))] : []),
    index("vigorIndexPercent", "Vigour index (germination × length)", "GP × L", "", (c) => timesLength(c.GP)),
    index("growth", "Seedling growth", "90 × root + 10 × shoot", "", () => growth),
    index("seedlingUniformity", "Seedling uniformity (mean deviation)", "1000(1 − Σ|length − L| / Σ length) − 50 × share dead, summed over the living", "", () => uniformity),
    index("seedlingUniformitySd", "Seedling uniformity (standard deviations)", "1000 − (0.75 SD shoot + 0.5 SD root + 2.5 SD length + 50 SD root/shoot)", "", () => uniformityBySd(seedlings)),
    index("seedlingVigor", "Seedling vigour", "0.7 × growth + 0.3 × uniformity (mean deviation)", "", () => score),
    index("seedlingVigorCorrected", "Seedling vigour, corrected", "seedling vigour × GP/100", "", (c) => derived([score], (s) => (s * c.GP) / 100)),
  ];
}
