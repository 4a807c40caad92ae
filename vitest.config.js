import { availableParallelism } from "node:os";
import process from "node:process";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/engine-setup.ts",
    env: {
      // Tiny networks gain more from a core for each file than from several for each operator.
      OMP_NUM_THREADS: "1",
      // Tests download nothing.
      PLUMULE_WEIGHTS: "none",
      // Exact resumption is a promise of the CPU, so a GPU is used only on request.
      ...(!process.env.PLUMULE_TEST_DEVICE && { CUDA_VISIBLE_DEVICES: "" }),
    },
    maxWorkers: availableParallelism(),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
