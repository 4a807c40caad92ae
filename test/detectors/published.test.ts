import { beforeAll, expect, it } from "vitest";
import { buildDetector } from "../../src/detectors/build.js";
import { boxTensor } from "../../src/detectors/candidates.js";
import { plainIou, wassersteinLikeness } from "../../src/detectors/losses/boxes.js";
import { info } from "../../src/index.js";
import { startEngine } from "../../src/tensor/engine.js";
import { scope } from "../../src/tensor/scope.js";

beforeAll(() => startEngine());

function parametersOf(config) {
  const detector = buildDetector(config);
  const count = detector.parameterCount();
  detector.dispose();
  return count;
}

// The published counts of the anchor-free YOLOs include the 16 fixed values of the bins.
it.each([
  ["yolov8n", 80, 3_157_200 - 16],
  ["yolov8s", 80, 11_166_560 - 16],
  ["yolov8m", 80, 25_902_640 - 16],
  ["yolov8l", 80, 43_691_520 - 16],
  ["yolov8x", 80, 68_229_648 - 16],
  ["yolov5n", 80, 1_872_157],
  ["yolov5s", 80, 7_235_389],
  ["yolov5m", 80, 21_190_557],
  ["yolov5l", 80, 46_563_709],
  ["yolov9c", 80, 25_590_912 - 16],
  ["yolo11n", 80, 2_624_080 - 16],
  ["yolo11s", 80, 9_458_752 - 16],
  ["yolo11m", 80, 20_114_688 - 16],
  ["yolo11l", 80, 25_372_160 - 16],
  ["yolo12n", 80, 2_602_288 - 16],
  ["yolo12s", 80, 9_284_096 - 16],
  ["yolo12m", 80, 20_199_168 - 16],
  ["yolo12l", 80, 26_450_784 - 16],
  ["rtdetr-r18", 2, 20_084_312],
  ["rtdetr-soilcuc", 2, 14_289_112],
  ["deformable-detr", 91, 40_069_665],
  ["faster-rcnn-r18", 90, 28_730_006],
  ["faster-rcnn-r50", 90, 41_755_286],
  ["fcos-r50", 91, 32_269_600],
])("%s with %i classes has %i parameters", (name, classCount, expected) => {
  expect(parametersOf({ name, classCount })).toBe(expected);
});

it("makes SoilCuc from R18 by its switches, each of which changes the network", () => {
  const switches = ["adown", "gelan", "orepa"];
  const counts = [0, 1, 2, 3].map((on) =>
    parametersOf({
      name: "rtdetr-r18",
      classCount: 2,
      ...Object.fromEntries(switches.slice(0, on).map((key) => [key, true])),
    }),
  );
  expect(new Set(counts).size).toBe(4);
  expect(counts[3]).toBe(14_289_112);
});

it("gives YOLOv8n's published 8.7 GFLOPs", async () => {
  expect(await info({ subject: "yolov8n" })).toMatchObject({
    gflops: expect.closeTo(8.7, 1),
    size: 640,
  });
  await expect(info({ subject: "yolov7" })).rejects.toThrow(/neither a model file nor a detector/);
});

it("measures NWD in pixels", () => {
  scope(() => {
    const [a, b] = [
      { x1: 15, y1: 15, x2: 25, y2: 25 },
      { x1: 16, y1: 19, x2: 30, y2: 29 },
    ].map((box) => boxTensor([box], "cpu"));
    expect(wassersteinLikeness(a, b, 12.8).item()).toBeCloseTo(0.6566, 4);
    expect(plainIou(a, b).item()).toBeCloseTo(0.29, 3);
  });
});
