import { gelanRows } from "../backbones/gelan.js";
import type { Row } from "../backbones/table.js";
import { RepConv } from "../blocks/branched.js";
import { bottleneck, Chain, TwoPaths, type Unit } from "../blocks/chains.js";
import { ConvBlock, repeated, scaled, Sequence } from "../blocks/conv-block.js";
import { MapAttention, PartialAttention } from "../blocks/map-attention.js";
import { Sppf } from "../blocks/sppf.js";

export interface YoloScale {
  depth: number;
  width: number;
  /** The most channels that a layer has before `width` applies. */
  cap: number;
  /** YOLO11 and YOLO12 take heavier units at `m`, and YOLO12 a gated residual at `l`. */
  heavy?: boolean;
  gated?: boolean;
}

/** Rows by their channels and repeats before scaling. */
class Rows {
  constructor(private readonly scale: YoloScale) {}

  of(channels: number, build: Row["build"]): Row {
    return { channels: scaled(Math.min(channels, this.scale.cap), this.scale.width), build };
  }

  repeats(count: number): number {
    return Math.max(1, Math.round(count * this.scale.depth));
  }

  conv(channels: number, kernel = 3, stride = 2): Row {
    return this.of(channels, (from, to) => new ConvBlock(from, to, { kernel, stride }));
  }

  /** C2f and C3k2, whose units have `share` of the output's channels. */
  chain(channels: number, count: number, link: Unit, share = 0.5): Row {
    return this.of(
      channels,
      (from, to) =>
        new Chain(from, to, { parts: 2, channels: to * share, count: this.repeats(count), link }),
    );
  }

  pooling(channels: number): Row {
    return this.of(channels, (from, to) => new Sppf(from, to));
  }
}

const named = (name: string, row: Row): Row => ({ ...row, name });

/** Twice top-down from the rows named C3 to C5, and twice bottom-up. */
function neck([p3, p4, p5]: [Row, Row, Row], halve: (channels: number) => Row): Row[] {
  return [
    { ...p4, upsample: true, join: "C4", name: "T4" },
    { ...p3, upsample: true, join: "C3", outputStride: 8 },
    halve(256),
    { ...p4, join: "T4", outputStride: 16 },
    halve(512),
    { ...p5, join: "C5", outputStride: 32 },
  ];
}

export function yoloV5(scale: YoloScale): Row[] {
  const rows = new Rows(scale);
  const c3 = (channels: number, count: number, residual: boolean): Row =>
    rows.of(
      channels,
      (from, to) =>
        new TwoPaths(from, to, rows.repeats(count), bottleneck({ kernel: 1, residual })),
    );
  return [
    rows.conv(64, 6),
    rows.conv(128),
    c3(128, 3, true),
    rows.conv(256),
    named("C3", c3(256, 6, true)),
    rows.conv(512),
    named("C4", c3(512, 9, true)),
    rows.conv(1024),
    c3(1024, 3, true),
    rows.pooling(1024),

    named("T5", rows.conv(512, 1, 1)),
    { ...c3(512, 3, false), upsample: true, join: "C4" },
    named("T4", rows.conv(256, 1, 1)),
    { ...c3(256, 3, false), upsample: true, join: "C3", outputStride: 8 },
    rows.conv(256),
    { ...c3(512, 3, false), join: "T4", outputStride: 16 },
    rows.conv(512),
    { ...c3(1024, 3, false), join: "T5", outputStride: 32 },
  ];
}

export function yoloV8(scale: YoloScale): Row[] {
  const rows = new Rows(scale);
  const merging = (channels: number): Row =>
    rows.chain(channels, 3, bottleneck({ residual: false }));
  return [
    rows.conv(64),
    rows.conv(128),
    rows.chain(128, 3, bottleneck()),
    rows.conv(256),
    named("C3", rows.chain(256, 6, bottleneck())),
    rows.conv(512),
    named("C4", rows.chain(512, 6, bottleneck())),
    rows.conv(1024),
    rows.chain(1024, 3, bottleneck()),
    named("C5", rows.pooling(1024)),
    ...neck([merging(256), merging(512), merging(1024)], (channels) => rows.conv(channels)),
  ];
}

/** Without the auxiliary branch that only its training has. */
export function yoloV9(scale: YoloScale): Row[] {
  const branched: Unit = (channels) => new RepConv(channels);
  const { strided, halve, stage } = gelanRows({ width: scale.width, adown: true, branched });
  const widest = stage(512, 512, 256);
  return [
    strided(64),
    strided(128),
    stage(256, 128, 64),
    halve(256),
    named("C3", stage(512, 256, 128)),
    halve(512),
    named("C4", widest),
    halve(512),
    widest,
    named("C5", new Rows(scale).pooling(512)),
    ...neck([stage(256, 256, 128), widest, widest], halve),
  ];
}

const c3k: Unit = (channels) => new TwoPaths(channels, channels, 2, bottleneck());

function lightUnit({ heavy }: YoloScale): Unit {
  return heavy ? c3k : bottleneck({ squeeze: 2 });
}

/** YOLO11 and YOLO12 agree up to stride 16. */
function earlyStages(rows: Rows, unit: Unit): Row[] {
  return [
    rows.conv(64),
    rows.conv(128),
    rows.chain(256, 2, unit, 0.25),
    rows.conv(256),
    named("C3", rows.chain(512, 2, unit, 0.25)),
    rows.conv(512),
  ];
}

export function yolo11(scale: YoloScale): Row[] {
  const [rows, unit] = [new Rows(scale), lightUnit(scale)];
  const shape = { headWidth: 64, keyShare: 0.5, areas: 1, kernel: 3, expansion: 2 };
  const attention = rows.of(
    1024,
    (_, to) =>
      new PartialAttention(
        to,
        repeated(rows.repeats(2), () => new MapAttention(to / 2, shape)),
      ),
  );
  return [
    ...earlyStages(rows, unit),
    named("C4", rows.chain(512, 2, c3k)),
    rows.conv(1024),
    rows.chain(1024, 2, c3k),
    rows.pooling(1024),
    named("C5", attention),
    ...neck(
      [rows.chain(256, 2, unit), rows.chain(512, 2, unit), rows.chain(1024, 2, c3k)],
      (channels) => rows.conv(channels),
    ),
  ];
}

export function yolo12(scale: YoloScale): Row[] {
  const rows = new Rows(scale);
  const a2c2f = (channels: number, count: number, link: Unit, gated?: boolean): Row =>
    rows.of(
      channels,
      (from, to) =>
        new Chain(from, to, {
          parts: 1,
          channels: to / 2,
          count: rows.repeats(count),
          link,
          gated,
        }),
    );
  const attending = (channels: number, areas: number): Row => {
    const shape = {
      headWidth: 32,
      keyShare: 1,
      areas,
      kernel: 7,
      expansion: scale.gated ? 1.2 : 2,
    };
    const pair: Unit = (width) => new Sequence(repeated(2, () => new MapAttention(width, shape)));
    return a2c2f(channels, 4, pair, scale.gated);
  };
  return [
    ...earlyStages(rows, lightUnit(scale)),
    named("C4", attending(512, 4)),
    rows.conv(1024),
    named("C5", attending(1024, 1)),
    ...neck([a2c2f(256, 2, c3k), a2c2f(512, 2, c3k), rows.chain(1024, 2, c3k)], (channels) =>
      rows.conv(channels),
    ),
  ];
}

/**
 * The neck over a ResNet that ends at stride 16. A coarser level would have too few cells in a small
 * crop to learn what it meets in a whole photo.
 */
export function sprout(width: number): Row[] {
  const rows = new Rows({ depth: 1, width, cap: Infinity });
  const merging = (channels: number): Row =>
    rows.chain(channels, 1, bottleneck({ residual: false }));
  return [
    named("T4", rows.conv(128, 1, 1)),
    { ...merging(64), upsample: true, join: "C3", outputStride: 8 },
    rows.conv(64),
    { ...merging(128), join: "T4", outputStride: 16 },
  ];
}
