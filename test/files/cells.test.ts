import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hoursBetween, parseDateTime } from "../../src/files/dates.js";
import { parseDuration, unitInName } from "../../src/files/durations.js";
import { parseNumber, provenDecimalMark } from "../../src/files/numbers.js";

const neverAsked = () => {
  throw new Error("ambiguous");
};

describe("numbers", () => {
  test.each([
    ["12", 12],
    ["0,5", 0.5],
    ["0,125", 0.125],
    ["−1.5", -1.5],
    ["１２", 12],
    ["1.5e2", 150],
    ["1 234,5", 1234.5],
    ["1.234,5", 1234.5],
    ["1,234.5", 1234.5],
    ["1'234", 1234],
    ["1,234,567", 1234567],
  ])("%s is %d", (text, value) => expect(parseNumber(text, neverAsked)).toBe(value));

  test.each(["", "ca. 5", "0x10", "1,2,3", "1e999", "Infinity", "5-", "1 2"])(
    "%j is none",
    (text) => expect(parseNumber(text, neverAsked)).toBeUndefined(),
  );

  test("1,234 depends on the decimal mark", () => {
    expect(provenDecimalMark("1,234")).toBeUndefined();
    expect(parseNumber("1,234", () => ",")).toBe(1.234);
    expect(parseNumber("1,234", () => ".")).toBe(1234);
  });

  test("whatever a locale prints comes back", async () => {
    const locales = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "sv-SE", "pt-BR");
    await fc.assert(
      fc.property(locales, fc.integer({ min: -1e9, max: 1e9 }), (locale, thousandths) => {
        const mark = (0.5).toLocaleString(locale)[1];
        const value = thousandths / 1000;
        expect(parseNumber(value.toLocaleString(locale), () => mark)).toBe(value);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("durations", () => {
  test.each([
    ["30m", 0.5],
    ["1,5 h", 1.5],
    ["2 days 6 hours", 54],
    ["2d6h", 54],
    ["1h30", 1.5],
    ["Day 3", 72],
    ["36:30", 36.5],
    ["1 day, 2:00:00", 26],
    ["3天", 72],
  ])("%s is %d hours", (text, hours) => expect(parseDuration(text)).toBeCloseTo(hours, 12));

  test.each(["36", "", "3 moons", "2h and a bit", "1,440 min"])("%j is none", (text) =>
    expect(parseDuration(text)).toBeUndefined(),
  );

  test("names state units", () => {
    const names = ["Time (h)", "time_days", "elapsedMinutes", "time"];
    expect(names.map(unitInName)).toEqual(["hour", "day", "minute", undefined]);
  });
});

describe("dates", () => {
  test.each([
    "2024-03-25 14:30",
    "2024-03-25T14:30:00",
    "2024:03:25 14:30:00",
    "2024/3/25 14:30",
    "25/03/2024 14:30",
    "3/25/24 2:30 PM",
    "25.03.2024, 14:30",
    "25 Mar 2024 14:30",
    "March 25, 2024 at 2:30 p.m.",
    "2024年3月25日 14:30",
  ])("%s", (text) =>
    expect(parseDateTime(text)).toEqual({ clockMs: Date.UTC(2024, 2, 25, 14, 30) }),
  );

  test("01/02/2024 needs an order", () => {
    expect(() => parseDateTime("01/02/2024")).toThrow(/ambiguous/);
    expect(parseDateTime("01/02/2024", "day-first").clockMs).toBe(Date.UTC(2024, 1, 1));
    expect(parseDateTime("01/02/2024", "month-first").clockMs).toBe(Date.UTC(2024, 0, 2));
  });

  test.each(["2023-02-29", "2024-13-01", "2024-03-25 25:00", "45000", "soon"])(
    "%s is none",
    (text) => expect(parseDateTime(text)).toBeUndefined(),
  );

  test("a change to summer time adds no hour", () => {
    const [from, to] = ["2024-03-30T12:00+01:00", "2024-03-31T13:00+0200"].map((t) =>
      parseDateTime(t),
    );
    expect(hoursBetween(from, to)).toBe(24);
  });
});
