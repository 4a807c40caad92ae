import { z } from "zod";
import { inferencePrecisions } from "../inference/model.js";
import { precisions } from "../tensor/runtime.js";

/** Options of every command that runs a network. */
export const runtimeFields = {
  device: z.string().optional(),
  precision: z.enum(precisions).optional(),
};

/** Options of every command that runs a trained model. */
export const inferenceFields = {
  ...runtimeFields,
  precision: z.enum(inferencePrecisions).optional(),
  size: z.int().min(32).max(30_000).optional(),
};
