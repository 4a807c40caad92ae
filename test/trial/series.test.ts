import { join } from "node:path";
import { expect, test } from "vitest";
import { timeInName } from "../../src/photos/capture-time.js";
import { findSeries, nameKey } from "../../src/workflows/trial/series.js";

test.each([
  ["2024-05-01_14-30", "2024-05-01T14:30:00"],
  ["IMG_20240501_143005", "2024-05-01T14:30:05"],
  ["PXL_20240501_143005123", "2024-05-01T14:30:05"],
  ["dish3 2024-05-01T143005", "2024-05-01T14:30:05"],
  ["Photo 2024-05-01 at 2.30.05 PM", "2024-05-01T14:30:05"],
  ["A1_20240501143005", "2024-05-01T14:30:05"],
  ["A1_2024.05.01", "2024-05-01T00:00:00"],
  ["cam_1714573805", "2024-05-01T14:30:05"],
])("%s holds a date", (name, time) => {
  expect(timeInName(name).clock.clockMs).toBe(Date.parse(`${time}Z`));
});

test.each([
  ["A_36h", 36],
  ["A_t1.5d", 36],
  ["Day 3", 72],
  ["day2_06h", 54],
  ["A_12h30", 12.5],
  ["primed12h_48h", 48],
  ["NaCl100mM_003", undefined],
  ["pg1_6_img001", undefined],
  ["3dish_2", undefined],
])("%s is %s hours after sowing", (name, hours) => {
  expect(timeInName(name).hours).toBe(hours);
});

test.each([
  ["a folder per dish", "A/IMG_1 A/IMG_2 B/IMG_3 B/DSC_4", { A: 2, B: 2 }],
  ["one series", "t1 t2 t10", { trial: 3 }],
  ["named series", "a1_6_img001 a1_6_img002 a1_7_img001 a1_7_img002", { a1_6: 2, a1_7: 2 }],
  ["the dish last", "t01_dish1 t01_dish2 t02_dish1 t02_dish2", { dish1: 2, dish2: 2 }],
  ["times in names", "A1_0h A1_24h A2_0h A2_24h", { A1: 2, A2: 2 }],
  [
    "dates in names",
    "A1_20240501_0900 A1_20240502_0910 A2_20240501_0901 A2_20240502_0911",
    { A1: 2, A2: 2 },
  ],
  ["dates and a counter", "20240501_img1 20240501_img2 20240502_img3", { trial: 3 }],
  ["a folder per day", "day1/A day1/B day2/A day2/B", { A: 2, B: 2 }],
  [
    "dishes within treatments",
    "salt/1/t1 salt/1/t2 water/1/t1 water/1/t2",
    { "salt/1": 2, "water/1": 2 },
  ],
  [
    "treatments named by hours",
    "soak12h/t1 soak12h/t2 soak24h/t1 soak24h/t2",
    { soak12h: 2, soak24h: 2 },
  ],
])("series are found in %s", (_, names, sizes) => {
  const series = findSeries(
    names.split(" ").map((name) => join("/trial", `${name}.jpg`)),
    false,
  );
  expect(Object.fromEntries(series.map(({ name, shots }) => [name, shots.length]))).toEqual(sizes);
});

test("hours before a frame number belong to the name", () => {
  const names = ["primed12h_1", "primed12h_2", "primed24h_1", "primed24h_2"];
  const series = findSeries(
    names.map((name) => join("/trial", `${name}.jpg`)),
    true,
  );
  expect(series.map(({ name }) => name)).toEqual(["primed12h", "primed24h"]);
});

test("names match whatever their case, padding and punctuation, but keep their numbers and signs", () => {
  expect(new Set(["Dish 01", "dish_1", "DISH1"].map(nameKey)).size).toBe(1);
  expect(new Set(["1_11", "11_1", "ABA+", "ABA-", "c0.5", "c0.05"].map(nameKey)).size).toBe(6);
});
