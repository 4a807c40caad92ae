import * as fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { Conv2d, geometryOf } from "../../src/nn/conv.js";
import { suitsWinograd, winograd, winogradKernel } from "../../src/nn/winograd.js";
import { gradients, noGrad } from "../../src/tensor/autograd.js";
import { startEngine } from "../../src/tensor/engine.js";
import { zeros } from "../../src/tensor/operators.generated.js";
import { scope } from "../../src/tensor/scope.js";
import type { Tensor } from "../../src/tensor/tensor.js";

beforeAll(() => startEngine());

const geometry = geometryOf({ kernel: 3 });
const noise = (...shape: number[]) => zeros(shape).normal_().requiresGrad_();
const gap = (ours: Tensor, theirs: Tensor) =>
  ours.sub(theirs).norm().item() / Math.max(1, theirs.norm().item());

it("agrees with libtorch's convolution and its gradients, on maps of any size", async () => {
  const upTo = (max: number) => fc.integer({ min: 1, max });
  await fc.assert(
    fc.property(upTo(3), upTo(9), upTo(9), upTo(14), upTo(14), (images, from, to, height, width) =>
      scope(() => {
        const [x, weight, bias] = [
          noise(images, from, height, width),
          noise(to, from, 3, 3),
          noise(to),
        ];
        const ours = () => winograd(x, winogradKernel(weight), bias);
        const theirs = x.conv2d(weight, { bias, ...geometry });
        const slope = noise(...theirs.shape);
        const slopesOf = (y: Tensor) => gradients(y.mul(slope).sum(), [x, weight, bias]);
        const expected = slopesOf(theirs);
        expect(gap(noGrad(ours), theirs)).toBeLessThan(2e-5);
        expect(gap(ours(), theirs)).toBeLessThan(2e-5);
        slopesOf(ours()).forEach((own, at) => expect(gap(own!, expected[at]!)).toBeLessThan(2e-5));
      }),
    ),
    { seed: 1, numRuns: 40 },
  );
});

it("gives a fused layer the same result on a large map, which is tiled, and on a small one", () => {
  const layer = new Conv2d(64, 72, { kernel: 3, activation: "silu" }).fuse();
  const tiled = [18, 6].map((side) =>
    noGrad(() => {
      const x = noise(2, 64, side, side);
      const expected = x.conv2d(layer.weight, { bias: layer.bias, ...geometry }).silu();
      expect(gap(layer.forward(x), expected)).toBeLessThan(2e-5);
      return suitsWinograd(x, layer.weight.shape, geometry, { isPrepared: true });
    }),
  );
  expect(tiled).toEqual([true, false]);
});
