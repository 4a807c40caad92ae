// One rank of a run. It prints a digest of all that it holds at the end.
import { createHash } from "node:crypto";
import process from "node:process";
import { train } from "../../dist/index.js";
import { Learner } from "../../dist/training/learner.js";

const { dispose } = Learner.prototype;
const digest = createHash("sha256");
Learner.prototype.dispose = function () {
  for (const tensor of this.state().values()) digest.update(tensor.bytes());
  digest.update(JSON.stringify(this.method.save?.() ?? null));
  dispose.call(this);
};
const { history, steps } = await train({ ...JSON.parse(process.argv[2]), distributed: true });
process.stdout.write(JSON.stringify({ digest: digest.digest("hex"), history, steps }));
