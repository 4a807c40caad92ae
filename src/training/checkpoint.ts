import { z } from "zod";
import { VersionedFile } from "../nn/versioned-file.js";
import { historySchema } from "./history.js";

const checkpointSchema = z.object({
  clock: z.object({ steps: z.int(), progress: z.number(), seconds: z.number() }),
  history: historySchema,
  /** What the method's `save` gave. */
  method: z.unknown().optional(),
});

export type Checkpoint = z.output<typeof checkpointSchema>;

export const checkpointFile = new VersionedFile("checkpoint", 1, checkpointSchema);

export function freshCheckpoint(): Checkpoint {
  return {
    clock: { steps: 0, progress: 0, seconds: 0 },
    history: { stretches: [], exams: [], best: null, setbacks: 0 },
  };
}
