import type { DetectorConfig } from "./config.js";
import type { Detector } from "./detector.js";
import { yoloV8 } from "./yolo/v8.js";
import { Yolo } from "./yolo/yolo.js";

/** A detector with weights drawn from the engine's seeded generator. The caller disposes it. */
export function buildDetector({ name, classCount }: DetectorConfig): Detector {
  switch (name) {
    case "yolov8n":
      return new Yolo(yoloV8({ depth: 0.33, width: 0.25, cap: 1024 }), classCount);
    case "yolov8s":
      return new Yolo(yoloV8({ depth: 0.33, width: 0.5, cap: 1024 }), classCount);
    case "yolov8m":
      return new Yolo(yoloV8({ depth: 0.67, width: 0.75, cap: 768 }), classCount);
    case "yolov8l":
      return new Yolo(yoloV8({ depth: 1, width: 1, cap: 512 }), classCount);
    case "yolov8x":
      return new Yolo(yoloV8({ depth: 1, width: 1.25, cap: 512 }), classCount);
  }
}
