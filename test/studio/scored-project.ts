import { join } from "node:path";
import { Project } from "../../src/workflows/project/project.js";
import { Review } from "../../src/workflows/project/review.js";
import { scoreWith } from "../../src/workflows/project/score.js";
import { readSettings, saveSettings } from "../../src/workflows/project/settings.js";
import { benchTop, dishWith } from "../trial/bench-top.js";

/** A dish of ten seeds in hourly photos, in each of which a stand-in model sees one more germinated. */
export async function scoredProject(frames = 5) {
  const top = benchTop();
  const root = join(top.folder, "photos");
  const addFrame = (at) => top.photo(`A/t${at}.jpg`, dishWith(at));
  for (let at = 0; at < frames; at++) addFrame(at);
  top.write("photos/classes.txt", "ungerminated\ngerminated\n");
  const { folder } = await Project.open(root);
  const score = async (value = { interval: "1h" }) => {
    await saveSettings(folder, { value, revision: (await readSettings(folder)).revision });
    return scoreWith(top.model, await Project.open(root));
  };
  await score();
  const read = async () => {
    const review = await Review.require(folder);
    const [dish] = review.scoring.dishes;
    return { review, dish, seeds: review.seedsOf(dish) };
  };
  return { root, folder, addFrame, score, read };
}
