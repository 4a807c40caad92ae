import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stageOfEachClass } from "../../src/methods/series-labeler.js";
import { labelsFromTracks } from "../../src/methods/track-labels.js";
import { Random } from "../../src/random/random.js";
import { seriesOf } from "../../src/workflows/train/series.js";

const staging = { stageOfClass: [0, 1], stages: 1, thresholds: [0.3, 0.3] };
const box = (x, y, classId = 0, score = 0.8, width = 20) => {
  return { x1: x, y1: y, x2: x + width, y2: y + 20, classId, score };
};
const bystanders = [box(10, 10), box(90, 30), box(200, 15), box(20, 220), box(230, 170)];
const [seed, sprout] = [box(100, 100), box(100, 100, 1)];

/** What is taught at the place of one seed, given its boxes in each frame. */
function taught(boxes: object[][], labeled: number[] = []): string {
  const frames = boxes.map((own, time) => ({
    ...{ time, detections: [...bystanders, ...own], isLabeled: labeled.includes(time) },
  }));
  const here = ({ x1, y1 }) => Math.abs(x1 - 110) < 30 && Math.abs(y1 - 100) < 30;
  return labelsFromTracks(frames, staging)
    .map(({ boxes, ignored }) => {
      const classes = boxes.filter(here).map(({ classId }) => classId);
      return classes.join("+") || (ignored.some(here) ? "?" : ".");
    })
    .join("");
}

/** 0 and 1 are confident boxes of that class, and a dot is none. */
const frames = (text: string) => [...text].map((each) => ({ 0: [seed], 1: [sprout] })[each] ?? []);

describe("labels from tracks", () => {
  it.each([
    ["fill in a missed box", "000.00111.11", "000000111111"],
    ["let no seed ungerminate", "000111101111", "000111111111"],
    ["correct a lone early call", "010000001111", "000000001111"],
    ["teach a flicker neither way", ".....0......", ".....?......"],
    ["leave open where a seed has gone", "000000000...", "000000000???"],
  ])("%s", (_, seen, expected) => expect(taught(frames(seen))).toBe(expected));

  it("carry the user's word forwards and backwards, against the teacher's", () => {
    expect(taught(frames("000001000000"), [5])).toBe("000001111111");
    expect(taught(frames("111111011111"), [6])).toBe("000000011111");
  });

  it("carry the user's box to the frames in which its object has not changed", () => {
    const widths = [22, 22, 20, 23, 22, 30, 32, 34];
    const labels = labelsFromTracks(
      widths.map((width, time) => ({
        ...{ time, detections: [...bystanders, box(100, 100, 0, 0.8, width)] },
        isLabeled: time === 2,
      })),
      staging,
    );
    const taughtWidths = labels.map(({ boxes }) => {
      const { x1, x2 } = boxes.find(({ y1 }) => Math.abs(y1 - 100) < 5);
      return Math.round(x2 - x1);
    });
    expect(taughtWidths).toEqual([20, 20, 20, 20, 20, 30, 32, 34]);
  });

  it("teach as background a crumb that the user left unlabelled", () => {
    expect(taught(frames("00000.000000"), [5])).toBe("............");
  });

  it("teach neither way an object that is always faint", () => {
    const faint = frames("00000000").map(() => [box(100, 100, 0, 0.2)]);
    expect(taught(faint)).toBe("????????");
  });

  it("date germination from when it began to show", () => {
    const scores = [0, 0, 0, 0, 0.1, 0.2, 0.4, 0.9, 0.9, 0.9];
    const seen = scores.map((score) => [box(100, 100, 0, 0.9 - score), box(100, 100, 1, score)]);
    expect(taught(seen.map((own) => own.filter(({ score }) => score > 0)))).toBe("0000111111");
  });

  it("give one label to a seedling whose bare seed is still found", () => {
    const seedling = box(110, 100, 1, 0.9, 70);
    expect(taught([...frames("0000"), ...frames("000000").map(() => [seed, seedling])])).toBe(
      "0000111111",
    );
  });

  it("teach neither way a seed that alone does not grow once it has germinated", () => {
    const others = (time) => [150, 190].map((y) => box(160, y, +(time > 3), 0.8, 14 + 3 * time));
    const seen = frames("0000111111").map((own, time) => [...own, ...others(time)]);
    expect(taught(seen)).toBe("0000??????");
  });

  it("stretch a seedling's box over the seed that it cuts", () => {
    const seen = [...frames("0000"), ...frames("1111").map(() => [box(108, 100, 1, 0.9, 24)])];
    const labels = labelsFromTracks(
      seen.map((own, time) => ({ time, detections: [...bystanders, ...own], isLabeled: false })),
      staging,
    );
    const { x1, x2 } = labels.at(-1).boxes.find(({ classId }) => classId === 1);
    expect(Math.abs(x1 - seed.x1)).toBeLessThan(1);
    expect(x2).toBe(132);
  });

  it("are not made from unrelated photos, however crowded", async () => {
    await fc.assert(
      fc.property(fc.nat(), fc.integer({ min: 1, max: 60 }), (key, count) => {
        const random = new Random(key);
        const scattered = () => box(random.uniform(0, 600), random.uniform(0, 600));
        const photos = Array.from({ length: 16 }, (_, time) => ({
          ...{ time, detections: Array.from({ length: count }, scattered), isLabeled: false },
        }));
        expect(labelsFromTracks(photos, staging).filter(Boolean)).toEqual([]);
      }),
      { seed: 1, numRuns: 25 },
    );
  });
});

it("orders classes by their names, or else by when they are labelled", () => {
  const series = [["a", "b", "c"].map((path, time) => ({ path, time }))];
  const labeled = [
    { photo: { path: "a" }, boxes: [sprout] },
    { photo: { path: "c" }, boxes: [seed, sprout] },
  ];
  expect(stageOfEachClass({ classes: ["el", "im"], series, labeled })).toEqual([1, 0]);
  expect(stageOfEachClass({ classes: ["seed", "germinated"], series, labeled })).toEqual([0, 1]);
});

it("puts each dish's photos in the order of the times in their names", () => {
  const photos = (names: string[]) => names.map((name) => ({ path: `/trial/${name}.jpg` }));
  const labeled = photos(["A/2d", "B/f10"]);
  const unlabeled = photos(["A/12h", "A/36h", "B/f9", "B/f2"]);
  expect(seriesOf({ labeled, unlabeled }).map((shots) => shots.map(({ time }) => time))).toEqual([
    [12, 36, 48],
    [2, 9, 10],
  ]);
});
