import { C2f } from "../blocks/c2f.js";
import { ConvBlock } from "../blocks/conv-block.js";
import { Sppf } from "../blocks/sppf.js";
import type { Row } from "./yolo.js";

export interface YoloScale {
  depth: number;
  width: number;
  /** The most channels that a layer has before `width` applies. */
  cap: number;
}

export function yoloV8({ depth, width, cap }: YoloScale): Row[] {
  const row = (nominal: number, build: Row["build"]): Row => ({
    channels: Math.ceil((Math.min(nominal, cap) * width) / 8) * 8,
    build,
  });
  const halve = (channels: number): Row =>
    row(channels, (from, to) => new ConvBlock(from, to, { kernel: 3, stride: 2 }));
  const c2f = (channels: number, units: number, residual: boolean): Row => {
    const repeats = Math.max(1, Math.round(units * depth));
    return row(channels, (from, to) => new C2f(from, to, { repeats, residual }));
  };
  return [
    halve(64),
    halve(128),
    c2f(128, 3, true),
    halve(256),
    { ...c2f(256, 6, true), name: "C3" },
    halve(512),
    { ...c2f(512, 6, true), name: "C4" },
    halve(1024),
    c2f(1024, 3, true),
    { ...row(1024, (from, to) => new Sppf(from, to)), name: "C5" },

    { ...c2f(512, 3, false), upsample: true, join: "C4", name: "T4" },
    { ...c2f(256, 3, false), upsample: true, join: "C3", outputStride: 8 },
    halve(256),
    { ...c2f(512, 3, false), join: "T4", outputStride: 16 },
    halve(512),
    { ...c2f(1024, 3, false), join: "C5", outputStride: 32 },
  ];
}
