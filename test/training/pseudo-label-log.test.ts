import { expect, it } from "vitest";
import { scorePseudoLabels } from "../../src/evaluation/pseudo-labels.js";
import { PseudoLabelLog } from "../../src/training/pseudo-label-log.js";

const square = (x: number, y: number, side: number, more = {}) => ({
  ...{ x1: x, y1: y, x2: x + side, y2: y + side, classId: 0 },
  ...more,
});

it("scores a region's sure pseudo-labels against the hidden labels in it", () => {
  // The photo is trained on at half its size, and its top left quarter was labelled.
  const hidden = {
    ...{ path: "a", width: 400, height: 400 },
    boxes: [
      ...[square(0, 0, 20), square(40, 0, 20), square(80, 0, 20), square(120, 0, 20)],
      ...[square(196, 0, 20), square(196, 40, 20), square(300, 300, 20)],
    ],
  };
  const boxes = [
    ...[square(0, 0, 10), square(20, 0, 10, { classId: 1 }), square(40, 0, 10, { chance: 0.2 })],
    { ...square(98, 0, 10), x2: 100 },
  ];
  const source = {
    photo: { path: "a", width: 200, height: 200 },
    region: square(0, 0, 100),
    boxes,
    ignored: [],
  };
  const scoresWith = (labels?: Map<string, typeof hidden>) => {
    const log = new PseudoLabelLog(2, labels);
    log.add([{ source }, { source }] as never);
    return scorePseudoLabels([{ tally: log.take() }, { tally: log.take() }] as never);
  };
  expect(scoresWith(new Map([["a", hidden]]))).toEqual({
    perPhoto: [8, 4],
    precision: 1 / 2,
    recall: 1 / 4,
  });
  expect(scoresWith()).toEqual({ perPhoto: [8, 4], precision: null, recall: null });
});
