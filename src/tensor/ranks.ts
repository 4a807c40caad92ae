// Several processes that train one model, over PyTorch's c10d: NCCL between GPUs, and gloo otherwise.
import { z } from "zod";
import { InputError } from "../files/errors.js";
import type { Monitored } from "../files/progress.js";
import { noGrad } from "./autograd.js";
import { dispatch } from "./bridge.js";
import { DType } from "./dtype.js";
import { startEngine } from "./engine.js";
import { loadAddon } from "./setup/installation.js";
import { fromBytes, type Tensor } from "./tensor.js";

/** A rank that is silent for this long is taken for dead. One that has exited is missed at once. */
const TIMEOUT_SECONDS = 1800;

/** Every rank must make the same calls in the same order. */
export interface Ranks {
  /** From 0. */
  rank: number;
  count: number;
  /** Replaces a tensor by its sum over the ranks. */
  sum_(tensor: Tensor): void;
  /** Each rank's JSON value, in the order of the ranks. */
  gather<T>(value: T): T[];
  leave(): void;
}

export const ALONE: Ranks = {
  rank: 0,
  count: 1,
  sum_: () => undefined,
  gather: (value) => [value],
  leave: () => undefined,
};

/** This rank's items, when they are dealt out like cards. */
export function dealt<T>(items: readonly T[], { rank, count }: Pick<Ranks, "rank" | "count">): T[] {
  return items.filter((_, at) => at % count === rank);
}

/** Each rank does `work` on its own items, and all get the answer for every item, as JSON. */
export function sharedOut<T, Answer>(
  items: readonly T[],
  ranks: Ranks,
  work: (own: T[]) => Answer[],
): Answer[] {
  const all = ranks.gather(work(dealt(items, ranks)));
  return items.map((_, at) => all[at % ranks.count]![Math.floor(at / ranks.count)]!);
}

const whole = z.coerce.number().int().min(0);
const placeSchema = z
  .object({
    rank: whole,
    count: whole,
    localRank: whole.default(0),
    host: z.string().min(1),
    port: whole.max(65_535).default(29_500),
  })
  .refine(({ rank, count }) => rank < count);

export type RankPlace = z.output<typeof placeSchema>;

/** Where torchrun or srun has put this process; undefined if it is on its own. */
export function launchedPlace({ ...env } = process.env): RankPlace | undefined {
  const count = env.WORLD_SIZE ?? env.SLURM_STEP_NUM_TASKS;
  if (count === undefined || (env.WORLD_SIZE === undefined && count === "1")) return undefined;
  if (!env.MASTER_ADDR) return undefined;
  const { data } = placeSchema.safeParse({
    count,
    rank: env.RANK ?? env.SLURM_PROCID,
    localRank: env.LOCAL_RANK ?? env.SLURM_LOCALID,
    host: env.MASTER_ADDR,
    port: env.MASTER_PORT,
  });
  if (data) return data;
  throw new InputError(
    "RANK, WORLD_SIZE, LOCAL_RANK and MASTER_PORT must be whole numbers, with RANK below WORLD_SIZE. " +
      "Start the run with torchrun --no-python or srun, or unset MASTER_ADDR.",
  );
}

/** What native/ranks.cc exports. */
interface RanksAddon {
  join(settings: object): void;
  leave(cleanly: boolean): void;
}

class Group implements Ranks {
  #isWhole = true;

  constructor(
    readonly rank: number,
    readonly count: number,
    private readonly name: string,
    private readonly addon: RanksAddon,
  ) {}

  #collective(operator: string, tensor: Tensor, argument: string | number): Tensor {
    try {
      const begun = dispatch(`_c10d_functional::${operator}`, [tensor, argument, this.name]);
      return dispatch("_c10d_functional::wait_tensor", [begun]);
    } catch (cause) {
      this.#isWhole = false;
      throw new InputError(
        `Rank ${this.rank} lost touch with another of the ${this.count}, whose own output says why. ` +
          "Start the job again with --resume to continue from its last checkpoint.",
        { cause },
      );
    }
  }

  sum_(tensor: Tensor): void {
    noGrad(() => void this.#collective("all_reduce_", tensor, "sum"));
  }

  gather<T>(value: T): T[] {
    const json = JSON.stringify([value]);
    const all = (bytes: ArrayBufferView, dtype: DType, length: number): Tensor =>
      this.#collective("all_gather_into_tensor", fromBytes(bytes, [length], dtype), this.count);
    return noGrad(() => {
      const lengths = all(Int32Array.of(Buffer.byteLength(json)), DType.int32, 1).integers();
      const padded = Buffer.alloc(Math.max(...lengths), " ");
      padded.write(json);
      return all(padded, DType.uint8, padded.length)
        .chunk(this.count)
        .map((part) => (JSON.parse(Buffer.from(part.bytes()).toString()) as [T])[0]);
    });
  }

  leave(): void {
    this.addon.leave(this.#isWhole);
  }
}

/** Waits for all the other ranks. */
export async function joinRanks(
  place: RankPlace,
  device: string,
  monitor: Monitored,
): Promise<Ranks> {
  const { libtorch } = await startEngine(monitor);
  const addon = await loadAddon<RanksAddon>("ranks", libtorch, monitor);
  if (typeof addon === "string") {
    throw new InputError(
      `The libtorch in ${libtorch.folder} cannot train on several ranks:\n${addon}\n` +
        "If a CUDA header is missing, set CUDA_HOME to a CUDA toolkit.",
    );
  }
  // torchrun's agent hosts the store, and keeps it when it starts a job again.
  const hostsStore = place.rank === 0 && process.env.TORCHELASTIC_USE_AGENT_STORE !== "True";
  const name = `plumule-${process.env.TORCHELASTIC_RESTART_COUNT ?? 0}`;
  try {
    const nccl = device.startsWith("cuda");
    addon.join({ ...place, name, hostsStore, nccl, timeoutSeconds: TIMEOUT_SECONDS });
  } catch (error) {
    throw new InputError(
      `Rank ${place.rank} could not meet the others at ${place.host}:${place.port}. ` +
        `Check MASTER_ADDR and MASTER_PORT.\n${(error as Error).message}`,
    );
  }
  return new Group(place.rank, place.count, name, addon);
}
