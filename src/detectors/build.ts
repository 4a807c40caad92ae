import { GelanBackbone } from "./backbones/gelan.js";
import { ResNet } from "./backbones/resnet.js";
import { Orepa, RepConv } from "./blocks/branched.js";
import type { Unit } from "./blocks/chains.js";
import { type DetectorConfig, familyOf, resNetDepth, settle, type Settled } from "./config.js";
import type { Detector } from "./detector.js";
import { DeformableDetr } from "./detr/deformable-detr.js";
import { RtDetr } from "./detr/rtdetr.js";
import { Fcos } from "./fcos/fcos.js";
import { FasterRcnn } from "./rcnn/faster-rcnn.js";
import { AnchoredYolo } from "./yolo/anchored.js";
import { sprout, yolo11, yolo12, type YoloScale, yoloV5, yoloV8, yoloV9 } from "./yolo/families.js";
import { Yolo } from "./yolo/yolo.js";

/** By the last letter of a name. */
const EARLY_SCALES: Record<string, YoloScale> = {
  n: { depth: 0.33, width: 0.25, cap: 1024 },
  s: { depth: 0.33, width: 0.5, cap: 1024 },
  m: { depth: 0.67, width: 0.75, cap: 768 },
  l: { depth: 1, width: 1, cap: 512 },
  x: { depth: 1, width: 1.25, cap: 512 },
  c: { depth: 1, width: 1, cap: 512 },
};
const LATE_SCALES: Record<string, YoloScale> = {
  n: { depth: 0.5, width: 0.25, cap: 1024 },
  s: { depth: 0.5, width: 0.5, cap: 1024 },
  m: { depth: 0.5, width: 1, cap: 512, heavy: true },
  l: { depth: 1, width: 1, cap: 512, heavy: true, gated: true },
};

function buildYolo(config: Settled): Detector {
  const scale = (scales: Record<string, YoloScale>): YoloScale => {
    const published = scales[config.name.at(-1)!]!;
    return { ...published, width: published.width * config.width };
  };
  switch (config.name.slice(0, -1)) {
    case "yolov5":
      return new AnchoredYolo(yoloV5({ ...scale(EARLY_SCALES), cap: Infinity }), config);
    case "yolov9":
      return new Yolo(yoloV9(scale(EARLY_SCALES)), config, "full");
    case "yolo11":
      return new Yolo(yolo11(scale(LATE_SCALES)), config, "separable");
    case "yolo12":
      return new Yolo(yolo12(scale(LATE_SCALES)), config, "separable");
    default:
      return new Yolo(yoloV8(scale(EARLY_SCALES)), config, "full");
  }
}

/** A detector with weights drawn from the engine's seeded generator. The caller disposes it. */
export function buildDetector(given: DetectorConfig): Detector {
  const config = settle(given);
  const resNet = { ...config, depth: resNetDepth(config.name) };
  switch (familyOf(config.name)) {
    case "sprout":
      return new Yolo(sprout(config.width), config, "full", new ResNet({ ...resNet, stages: 3 }));
    case "yolo":
      return buildYolo(config);
    case "rtdetr": {
      const branched: Unit = (channels) => new (config.orepa ? Orepa : RepConv)(channels);
      const backbone = config.gelan
        ? new GelanBackbone({ ...config, branched })
        : new ResNet({ ...resNet, tweaked: true });
      return new RtDetr(backbone, branched, config);
    }
    case "deformable-detr":
      return new DeformableDetr(new ResNet(resNet), config);
    case "faster-rcnn":
      return new FasterRcnn(new ResNet(resNet), config);
    case "fcos":
      return new Fcos(new ResNet(resNet), config);
  }
}
