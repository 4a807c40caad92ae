// Gives one photo the colours of another, by the affine map that matches their means and
// covariances and moves colours least (Pitié and Kokaram 2007).
import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import type { Pixels } from "../photos/decode.js";
import type { ColorMap } from "./color.js";

/** Of a photo's colours, from 0 to 1. */
export interface ColorMoments {
  mean: Matrix;
  covariance: Matrix;
}

const SAMPLED_PIXELS = 2000;
/** Added to each variance, so that a photo of one hue does not have its noise blown up. */
const NOISE = 0.02 ** 2;

export function colorMomentsOf({ data, width, height }: Pixels): ColorMoments {
  const colors = new Matrix(SAMPLED_PIXELS, 3).apply(function (this: Matrix, at, channel) {
    // Steps of the golden ratio spread the samples evenly.
    const x = Math.floor(((at * 0.618034) % 1) * width);
    const y = Math.floor((at * height) / SAMPLED_PIXELS);
    this.set(at, channel, data[3 * (y * width + x) + channel]! / 255);
  });
  const mean = Matrix.rowVector(colors.mean("column"));
  colors.subRowVector(mean);
  const covariance = colors.transpose().mmul(colors).div(SAMPLED_PIXELS);
  return { mean, covariance: covariance.add(Matrix.eye(3, 3, NOISE)) };
}

/** By each channel's mean and standard deviation. */
export function colorDistance(a: ColorMoments, b: ColorMoments): number {
  const spread = (channel: number, { covariance }: ColorMoments): number =>
    Math.sqrt(covariance.get(channel, channel));
  return Math.hypot(
    ...Matrix.sub(a.mean, b.mean).getRow(0),
    ...[0, 1, 2].map((channel) => spread(channel, a) - spread(channel, b)),
  );
}

function power(symmetric: Matrix, exponent: number): Matrix {
  const { eigenvectorMatrix: axes, realEigenvalues } = new EigenvalueDecomposition(symmetric, {
    assumeSymmetric: true,
  });
  const scales = Matrix.diag(realEigenvalues.map((value) => value ** exponent));
  return axes.mmul(scales).mmul(axes.transpose());
}

/**
 * The transfer, followed by the map `then`. `shading` multiplies how much lighter than the mean a
 * colour is, and leaves its hue: under 0, dark and light change places.
 */
export function colorTransfer(
  from: ColorMoments,
  to: ColorMoments,
  then: ColorMap,
  shading = 1,
): ColorMap {
  const [root, inverse] = [power(from.covariance, 0.5), power(from.covariance, -0.5)];
  const linear = inverse
    .mmul(power(root.mmul(to.covariance).mmul(root), 0.5))
    .mmul(inverse)
    .mmul(Matrix.eye(3).add((shading - 1) / 3));
  const offset = Matrix.sub(to.mean, from.mean.mmul(linear));
  const after = Matrix.from1DArray(3, 3, then.matrix);
  return {
    matrix: linear.mmul(after).to1DArray(),
    offset: offset.mmul(after).addRowVector(then.offset).to1DArray(),
  };
}
