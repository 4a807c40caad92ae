import { parse } from "node:path";
import readExif from "exif-reader";
import sharp from "sharp";
import { parseDateTime, type DateTime } from "../files/dates.js";
import { durationUnit, HOURS_PER } from "../files/durations.js";

/** What a photo's name says of when it was taken. */
export interface NamedTime {
  clock?: DateTime;
  /** Since sowing. */
  hours?: number;
  /** The name without that part, which is the same for all photos of a series. */
  rest: string;
}

const YEAR_FIRST =
  /(?<!\d)((?:19|20)\d\d)[-_.]?([01]\d)[-_.]?([0-3]\d)(?:(?:t|[-_ ]+(?:at )?)?([0-2]?\d)[-_.:h]?([0-5]\d)(?:[-_.:m]?([0-5]\d)(?:\d{3})?s?)?(?: ?([ap]m))?)?(?!\d)/i;
const UNIX_TIME = /(?<!\d)(1\d{9})(\d{3})?(?!\d)/;
/** A lone "m", "s" or "w" is more often a molarity or a label than a time. */
const AMOUNT_THEN_UNIT =
  /(?<![\d.])(?:t(?=\d))?(\d+(?:\.\d+)?) ?(hours?|hrs?|h|days?|das|dai|d|min)(?:(\d\d)(?:min|m)?)?(?![a-z\d])/gi;
const UNIT_THEN_AMOUNT = /(?<![a-z])(hour|day|das|dai)[-_ ]?(\d+(?:\.\d+)?)(?!\d)/gi;

function clockIn(name: string): NamedTime | undefined {
  const stamp = YEAR_FIRST.exec(name);
  if (stamp) {
    const [text, year, month, day, hour = "0", minute = "00", second = "00", half = ""] = stamp;
    const clock = parseDateTime(`${year}-${month}-${day} ${hour}:${minute}:${second}${half}`);
    if (clock) return { clock, rest: name.replace(text, "") };
  }
  const unix = UNIX_TIME.exec(name);
  if (!unix) return undefined;
  const clock = { clockMs: Number(unix[1] + (unix[2] ?? "000")), offsetMinutes: 0 };
  return { clock, rest: name.replace(unix[0], "") };
}

function elapsedIn(name: string): NamedTime | undefined {
  const parts = [
    ...[...name.matchAll(AMOUNT_THEN_UNIT)].map(([text, amount, unit, more]) => ({
      text,
      amount,
      unit,
      more,
    })),
    ...[...name.matchAll(UNIT_THEN_AMOUNT)].map(([text, unit, amount]) => ({
      text,
      amount,
      unit,
      more: undefined,
    })),
  ].map((part) => ({ ...part, perUnit: HOURS_PER[durationUnit(part.unit!)!] }));
  // In primed12h_48h the later one is the time, whereas day2_06h adds up.
  const kept = [...new Map(parts.map((part) => [part.perUnit, part])).values()];
  if (kept.length === 0) return undefined;
  return {
    hours: kept.reduce(
      (sum, { amount, perUnit, more }) => sum + Number(amount) * perUnit + Number(more ?? 0) / 60,
      0,
    ),
    rest: kept.reduce((rest, { text }) => {
      const at = rest.lastIndexOf(text);
      return rest.slice(0, at) + rest.slice(at + text.length);
    }, name),
  };
}

/**
 * Reads `2024-05-01_14-30`, `IMG_20240501_143000`, a Unix time, or a time since sowing such as
 * `36h` or `day3`, from a name without its extension.
 */
export function timeInName(name: string): NamedTime {
  const dated = clockIn(name);
  const elapsed = elapsedIn(dated?.rest ?? name);
  return { ...dated, ...elapsed, rest: elapsed?.rest ?? dated?.rest ?? name };
}

export function stemOf(path: string): string {
  return parse(path).name;
}

/** When the camera says that it took a photo. A file without a readable record gives undefined. */
export async function exifTime(path: string): Promise<DateTime | undefined> {
  try {
    const { exif } = await sharp(path, { limitInputPixels: false }).metadata();
    const { DateTimeOriginal: taken, OffsetTimeOriginal: zone } =
      (exif && readExif(exif).Photo) ?? {};
    // The library reports the camera's clock as if it were UTC.
    const clock = taken instanceof Date ? taken.toISOString().slice(0, 19) : "";
    return parseDateTime(`${clock}${zone ?? ""}`) ?? parseDateTime(clock);
  } catch {
    return undefined;
  }
}
