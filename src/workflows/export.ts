import { z } from "zod";
import type { Size } from "../boxes/box.js";
import { roundUpSide } from "../detectors/detector.js";
import { writeAtomic } from "../files/atomic.js";
import type { Monitored } from "../files/progress.js";
import { version } from "../files/version.js";
import { loadModel } from "../inference/model.js";
import { toOnnx } from "../inference/onnx/export.js";
import { parseOptions } from "./options.js";

const side = z.int().min(64).max(4096).optional();

const optionsSchema = z.strictObject({
  model: z.string().min(1),
  // The ending keeps a slip from replacing the model or a photo.
  onnx: z.string().regex(/\.onnx$/i, "Give a file name that ends in .onnx."),
  /** Of the input. By default, the longer side that the model was trained at. */
  width: side,
  height: side,
});

export type ExportOptions = z.input<typeof optionsSchema> & Monitored;

export interface ExportResult extends Size {
  onnx: string;
  classes: string[];
}

/** Writes a model as ONNX, for images of one size. */
export async function exportModel({
  onProgress,
  signal,
  ...given
}: ExportOptions): Promise<ExportResult> {
  const { model, onnx, width, height } = parseOptions(optionsSchema, given);
  const { card, detector } = await loadModel(model, {
    device: "cpu",
    precision: "fp32",
    onProgress,
    signal,
  });
  try {
    const usual = Math.min(4096, card.size);
    const size = { width: roundUpSide(width ?? usual), height: roundUpSide(height ?? usual) };
    const { classes } = card;
    const metadata = {
      classes: JSON.stringify(classes),
      size: String(card.size),
      plumule: version,
    };
    await writeAtomic(onnx, toOnnx(detector, size, card, metadata));
    return { onnx, ...size, classes };
  } finally {
    detector.dispose();
  }
}
