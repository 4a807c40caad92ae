export const HOURS_PER = { second: 1 / 3600, minute: 1 / 60, hour: 1, day: 24, week: 168 } as const;
export type DurationUnit = keyof typeof HOURS_PER;

const SPELLINGS: Record<DurationUnit, string> = {
  second: "s sec secs second seconds 秒",
  minute: "m min mins minute minutes minuten minuto minutos 分 分钟",
  hour: "h hr hrs hour hours std stunde stunden heure heures hora horas ore 时 小时 時間",
  day: "d day days das dai dat tag tage jour jours dia dias día días giorno giorni dag 天 日",
  week: "w wk wks week weeks woche wochen semaine semaines semana semanas 周",
};
const UNITS = new Map(
  Object.entries(SPELLINGS).flatMap(([unit, words]) =>
    words.split(" ").map((word) => [word, unit as DurationUnit] as const),
  ),
);

/** The unit that one word spells, such as `hrs` or `Days`. */
export function durationUnit(word: string): DurationUnit | undefined {
  return UNITS.get(word.toLowerCase());
}

/** The unit that a column's name states: `Time (h)`, `time_days`, `elapsedHours`, `Day`. */
export function unitInName(name: string): DurationUnit | undefined {
  const words = name.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").match(/\p{L}+/gu) ?? [];
  return words.map(durationUnit).findLast(Boolean);
}

const CLOCK = /^(?:(\d+) ?(?:d|days?),? ?)?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$/;
const PART = /(\d+(?:[.,]\d+)?|\.\d+) ?(\p{L}+)[., ]*/guy;

/**
 * Hours in `30m`, `1,5 h`, `2 days 6 hours`, `1h30`, `Day 3` or `36:30` (hours and minutes).
 * Anything else, a bare number included, gives `undefined`.
 */
export function parseDuration(text: string): number | undefined {
  const spelling = text
    .normalize("NFKC")
    .trim()
    .toLowerCase()
    .replace(/^(\d+) ?h ?([0-5]\d)$/, "$1:$2")
    .replace(/^(\p{L}+)[ ._]?(\d+(?:[.,]\d+)?)$/u, "$2$1");
  const clock = CLOCK.exec(spelling);
  if (clock) {
    const [days, hours, minutes, seconds] = clock.slice(1).map((part) => Number(part ?? 0));
    return days! * 24 + hours! + minutes! / 60 + seconds! / 3600;
  }
  let hours = 0;
  let read = 0;
  for (const [part, amount, word] of spelling.matchAll(PART)) {
    const unit = durationUnit(word!);
    // In "1,440 min" the comma may or may not separate thousands.
    if (!unit || /^[1-9]\d{0,2},\d{3}$/.test(amount!)) return undefined;
    hours += Number(amount!.replace(",", ".")) * HOURS_PER[unit];
    read += part.length;
  }
  return read > 0 && read === spelling.length ? hours : undefined;
}
