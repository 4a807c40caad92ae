export { counted, pValue } from "../stats/wording.js";

/** Stands where a value is undefined. */
export const BLANK = "–";

type Maybe = number | null | undefined;

function isDefined(value: Maybe): value is number {
  return typeof value === "number" && Number.isFinite(value);
}

export function fixed(value: Maybe, decimals = 1): string {
  if (!isDefined(value)) return BLANK;
  const text = value.toFixed(decimals);
  return text.replace("-", Number(text) === 0 ? "" : "−");
}

/** Rounds to `digits` significant digits, but keeps every digit before the point. */
export function significant(value: Maybe, digits = 3): string {
  if (!isDefined(value)) return BLANK;
  if (value === 0) return "0";
  const magnitude = Math.floor(Math.log10(Math.abs(Number(value.toPrecision(digits)))));
  if (magnitude < -5 || magnitude > 6) return value.toExponential(digits - 1).replaceAll("-", "−");
  return fixed(value, Math.max(0, digits - 1 - magnitude));
}

/** Joins the sentences that apply. */
export function sentences(parts: readonly (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

/** "a, b and c", cut short after `most` items. */
export function listed(items: readonly string[], most = Infinity): string {
  const shown =
    items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return new Intl.ListFormat("en-GB").format(shown);
}
