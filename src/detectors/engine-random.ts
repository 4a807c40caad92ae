import { Random } from "../random/random.js";
import { zeros } from "../tensor/operators.generated.js";
import { scope } from "../tensor/scope.js";

/** A stream for draws on the host that follows the engine's seed, so that a step repeats exactly. */
export function engineRandom(): Random {
  return new Random(...scope(() => zeros([2]).uniform_().floats()));
}
