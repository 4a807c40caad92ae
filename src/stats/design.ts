import { InputError } from "../files/errors.js";
import { groupsOf } from "../lists/group.js";
import type { Levels } from "./dish.js";
import type { ComparisonOptions, FactorRole } from "./options.js";
import { someOf } from "./wording.js";

type Level = Levels[string];

export interface Factor {
  name: string;
  levels: Level[];
  role: FactorRole;
  /** The number that each level stands for; empty for a category. */
  amounts: Map<Level, number>;
}

export interface Treatment<Unit> {
  /** Position in the design's `treatments`. */
  position: number;
  label: string;
  levels: Levels;
  units: Unit[];
  isControl: boolean;
  /** Position of the control that this treatment is measured against. */
  control: number | null;
}

interface Design<Unit> {
  factors: Factor[];
  treatments: Treatment<Unit>[];
  control: Levels | null;
}

const controlName =
  /^(ck0?|ctrl|utc|(un|non-?)treated( control| check)?|weedy( check| control)?|control|check|(空白)?对照组?)$/i;

function isControlName(level: Level): boolean {
  return controlName.test(String(level).trim());
}

/** Reads numbers, or numbers with one shared unit ("50 mM"); beside them a named control is 0. */
function amountsOf(levels: readonly Level[]): Map<Level, number> {
  const amounts = new Map<Level, number>();
  const units = new Set<string>();
  for (const level of levels) {
    const written = /^(-?\d*\.?\d+)\s*(\D*)$/.exec(String(level).trim());
    if (typeof level === "number") amounts.set(level, level);
    else if (written) amounts.set(level, Number(written[1]));
    else if (isControlName(level)) amounts.set(level, 0);
    if (written && amounts.get(level) !== 0) units.add(written[2]!);
  }
  const distinct = new Set(amounts.values()).size === levels.length;
  return distinct && units.size <= 1 ? amounts : new Map<Level, number>();
}

const labelNames =
  /geno|cultivar|variet|accession|species|population|provenance|family|batch|year|site|品种|编号|(^|[^a-z])(lot|line|id|no|ph|run|trial|seedlot)($|[^a-z])/i;
const beforeSowing = /stor|dry|shock|prim|strat|soak|pre-?treat/i;

function guessRole(name: string, amounts: readonly number[]): FactorRole {
  if (amounts.length === 0 || labelNames.test(name)) return "category";
  if (/temp|°c|℃|温度/i.test(name)) {
    return !beforeSowing.test(name) && amounts.every((t) => t <= 50) ? "temperature" : "category";
  }
  const negative = amounts.some((amount) => amount < 0);
  if (negative && amounts.some((amount) => amount > 0)) return "category";
  if (beforeSowing.test(name)) return "dose";
  if (/(^|[^a-z])(psi|mpa)($|[^a-z])|ψ|potential|水势|渗透势/i.test(name)) return "water";
  if (negative && /water|osmo|peg|nacl|salt|mannitol|drought|stress/i.test(name)) return "water";
  if (/nacl|kcl|na2so4|nahco3|salt|salin|盐/i.test(name)) return "salt";
  // 1, 2, 3, ... under a name that says nothing else are codes.
  const coded = amounts.every((n) => Number.isInteger(n) && n >= 1 && n <= amounts.length);
  return coded && !/dose|conc|rate|浓度/i.test(name) ? "category" : "dose";
}

function describeFactor(name: string, levels: Level[], given: FactorRole | undefined): Factor {
  const amounts = amountsOf(levels);
  if (given && given !== "category" && amounts.size === 0) {
    throw new InputError(`"${name}" cannot serve as ${given}: its levels are not all numbers.`);
  }
  if (amounts.size > 0) levels.sort((a, b) => amounts.get(a)! - amounts.get(b)!);
  const role = given ?? guessRole(name, [...amounts.values()]);
  return { name, levels, role, amounts: role === "category" ? new Map<Level, number>() : amounts };
}

export function isDose({ role }: Factor): boolean {
  return role === "dose" || role === "salt" || role === "water";
}

function findLevel({ levels }: Factor, wanted: Level): Level | undefined {
  const plain = (level: Level): string => String(level).trim().toLowerCase();
  return (
    levels.find((level) => level === wanted) ??
    levels.find((level) => plain(level) === plain(wanted)) ??
    levels.find((level) => plain(wanted) !== "" && level === Number(wanted))
  );
}

function usualControl(factors: readonly Factor[]): Levels | null {
  const pick = (test: (factor: Factor, level: Level) => boolean): [string, Level][] =>
    factors.flatMap((factor) => {
      const found = factor.levels.filter((level) => test(factor, level));
      return found.length === 1 && factor.levels.length > 1 ? [[factor.name, found[0]!]] : [];
    });
  const named = pick((_, level) => isControlName(level));
  const zero = pick((factor, level) => isDose(factor) && factor.amounts.get(level) === 0);
  const chosen = named.length > 0 ? named : zero;
  return chosen.length > 0 ? Object.fromEntries(chosen) : null;
}

function givenControl(factors: readonly Factor[], given: Levels | Level): Levels {
  const wanted: [string | null, Level][] =
    typeof given === "object" ? Object.entries(given) : [[null, given]];
  return Object.fromEntries(
    wanted.map(([name, level]) => {
      const holders = factors.filter(
        (factor) => (name ?? factor.name) === factor.name && findLevel(factor, level) !== undefined,
      );
      if (holders.length === 1) return [holders[0]!.name, findLevel(holders[0]!, level)!];
      const choices = factors.map((f) => `${f.name} (${someOf(f.levels.map(String))})`).join(", ");
      throw new InputError(
        holders.length === 0
          ? `The control "${name ? `${name}=` : ""}${level}" is not a treatment. The levels are: ${choices || "none"}.`
          : `The control "${level}" is a level of ${holders.map((f) => f.name).join(" and ")}. Name its column too.`,
      );
    }),
  );
}

function labelOf(levels: Levels): string {
  const entries = Object.entries(levels);
  if (entries.length === 0) return "All";
  if (entries.length === 1 && typeof entries[0]![1] === "string") return entries[0]![1];
  return entries.map(([name, level]) => `${name} ${level}`).join(", ");
}

/** Puts the levels that a sentence is about before it. */
export function saidOf(within: Levels, sentence: string): string {
  return Object.keys(within).length > 0 ? `${labelOf(within)}: ${sentence}` : sentence;
}

/** Groups dishes or plots into treatments, and finds each treatment's control. */
export function designOf<Unit extends { name: string; levels: Levels }>(
  units: readonly Unit[],
  options: Pick<ComparisonOptions, "control"> & { roles?: Record<string, FactorRole> },
): Design<Unit> {
  const names = [...new Set(units.flatMap((unit) => Object.keys(unit.levels)))];
  for (const unit of units) {
    const missing = names.find((name) => !Object.hasOwn(unit.levels, name));
    if (missing !== undefined) throw new InputError(`${unit.name} has no "${missing}". Give one.`);
  }
  const roles = new Map(Object.entries(options.roles ?? {}));
  for (const name of roles.keys()) {
    if (names.includes(name)) continue;
    throw new InputError(`"${name}" is not a treatment column. They are: ${names.join(", ")}.`);
  }
  const factors = names.map((name) =>
    describeFactor(name, [...new Set(units.map((unit) => unit.levels[name]!))], roles.get(name)),
  );
  const ranks = factors.map(({ levels }) => new Map(levels.map((level, rank) => [level, rank])));
  const ranksOf = (levels: Levels): number[] => names.map((n, at) => ranks[at]!.get(levels[n]!)!);
  const groups = groupsOf(units, (unit) => ranksOf(unit.levels).join())
    .map((members) => ({ members, rank: ranksOf(members[0]!.levels) }))
    .sort((a, b) => a.rank.map((rank, at) => rank - b.rank[at]!).find((gap) => gap !== 0) ?? 0);
  const positions = new Map(groups.map(({ rank }, position) => [rank.join(), position]));

  const asked = options.control !== undefined;
  const control = asked ? givenControl(factors, options.control!) : usualControl(factors);
  const isControl = (levels: Levels): boolean =>
    control !== null && Object.entries(control).every(([name, level]) => levels[name] === level);
  const controls = groups.flatMap(({ members }, at) => (isControl(members[0]!.levels) ? [at] : []));
  if (asked && controls.length === 0) {
    throw new InputError(`No treatment has all the control's levels (${labelOf(control!)}).`);
  }
  // One control serves all where the columns are not crossed, as with product and rate.
  const shared = controls.length === 1 ? controls[0]! : null;
  const treatments = groups.map(({ members }, position) => {
    const { levels } = members[0]!;
    return {
      position,
      label: labelOf(levels),
      levels,
      units: members,
      isControl: isControl(levels),
      control: control && (positions.get(ranksOf({ ...levels, ...control }).join()) ?? shared),
    };
  });
  return { factors, treatments, control: controls.length > 0 ? control : null };
}

/** The sets of treatments that differ only in the `varying` factors. */
export function seriesAlong<T extends { levels: Levels }>(
  treatments: readonly T[],
  varying: readonly Factor[],
): { within: Levels; members: T[] }[] {
  const others = ({ levels }: T): Levels =>
    Object.fromEntries(
      Object.entries(levels).filter(([name]) => varying.every((factor) => factor.name !== name)),
    );
  return groupsOf(treatments, (treatment) => JSON.stringify(others(treatment))).map((members) => ({
    within: others(members[0]!),
    members,
  }));
}

export function amountOf(factor: Factor, { levels }: { levels: Levels }): number {
  return factor.amounts.get(levels[factor.name]!)!;
}
