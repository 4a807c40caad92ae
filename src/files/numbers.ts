export type DecimalMark = "." | ",";

const PLAIN = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i;
/** `1,234` and `1.234` are a thousand-odd in one locale and one-odd in another. */
const EITHER_WAY = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
const GROUPED = /^[+-]?[1-9]\d{0,2}([ ',.’])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?$/;

function plainSpelling(text: string): string {
  return text.normalize("NFKC").replace(/^[−–]\s?/, "-");
}

/** The decimal mark that a spelling proves: `0,5` and `1.234,5` prove a comma, `1,234` nothing. */
export function provenDecimalMark(text: string): DecimalMark | undefined {
  const spelling = plainSpelling(text);
  if (EITHER_WAY.test(spelling)) return undefined;
  const mark = PLAIN.test(spelling) ? /[.,]/.exec(spelling)?.[0] : GROUPED.exec(spelling)?.[2];
  return mark as DecimalMark | undefined;
}

/**
 * Reads a number in any locale's spelling, or gives `undefined` for other text.
 * `decimalMark` is asked only where the spelling leaves it open.
 */
export function parseNumber(text: string, decimalMark: () => DecimalMark): number | undefined {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  const spelling = plainSpelling(text);
  const isGrouped = EITHER_WAY.test(spelling)
    ? !spelling.includes(decimalMark())
    : GROUPED.test(spelling);
  const digits = isGrouped ? spelling.replaceAll(GROUPED.exec(spelling)![1]!, "") : spelling;
  const value = PLAIN.test(digits) ? Number(digits.replace(",", ".")) : NaN;
  return Number.isFinite(value) ? value : undefined;
}
