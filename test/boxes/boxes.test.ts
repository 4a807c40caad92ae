import * as fc from "fast-check";
import { expect, test } from "vitest";
import { iou } from "../../src/boxes/box.js";
import { fuseBoxes } from "../../src/boxes/fusion.js";
import { nonMaxSuppression } from "../../src/boxes/nms.js";

const side = fc.oneof({ arbitrary: fc.nat(30), weight: 30 }, { arbitrary: fc.nat(400), weight: 1 });
const corner = fc.integer({ min: -50, max: 150 });
const detection = fc
  .tuple(corner, corner, side, side, fc.nat(1), fc.nat(20))
  .map(([x1, y1, width, height, classId, score]) => ({
    x1,
    y1,
    x2: x1 + width,
    y2: y1 + height,
    classId,
    score: score / 20,
  }));

test("suppression on the grid equals comparing all pairs", async () => {
  const detections = fc.array(detection, { maxLength: 400, size: "max" });
  await fc.assert(
    fc.property(
      detections,
      fc.constantFrom(0, 0.3, 0.6),
      fc.boolean(),
      (boxes, limit, acrossClasses) => {
        const kept = [];
        for (const box of boxes.toSorted((a, b) => b.score - a.score)) {
          const rivals = kept.filter((other) => acrossClasses || other.classId === box.classId);
          if (rivals.every((other) => iou(box, other) <= limit)) kept.push(box);
        }
        expect(nonMaxSuppression(boxes, { iou: limit, acrossClasses })).toEqual(kept);
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test("fusion weights corners by score and discounts a box that one list alone holds", () => {
  const box = (x1, y1, x2, y2, score, classId = 0) => ({ x1, y1, x2, y2, score, classId });
  const lists = [
    [box(10, 10, 50, 50, 0.9)],
    [box(14, 12, 54, 52, 0.6), box(10, 10, 50, 50, 0.8, 1)],
  ];
  const near = (...values) => box(...values.map((value) => expect.closeTo(value, 9)));
  expect(fuseBoxes(lists, { iou: 0.55 })).toEqual([
    near(11.6, 10.8, 51.6, 50.8, 0.75, 0),
    near(10, 10, 50, 50, 0.4, 1),
  ]);
  expect(fuseBoxes(lists, { iou: 0.55, weights: [2, 1] })[0]).toEqual(
    near(11, 10.5, 51, 50.5, 0.8, 0),
  );
  expect(fuseBoxes([[], []], { iou: 0.5 })).toEqual([]);
});
