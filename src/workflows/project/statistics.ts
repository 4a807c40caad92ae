import type { GerminationAnalysis, TreatmentResult } from "../../stats/results.js";
import { analyzeStage } from "../trial/stage-analysis.js";
import type { ProjectFolder } from "./folder.js";
import { Review } from "./review.js";
import { readSettings } from "./settings.js";

export interface ReviewStatistics extends Pick<GerminationAnalysis, "finding" | "timeUnit"> {
  treatments: Pick<
    TreatmentResult,
    "label" | "seeds" | "germinated" | "germinationPercent" | "meanTime" | "observed"
  >[];
}

/** The main figures of the report as it would now be, without a look at any photo. */
export async function reviewStatistics(
  folder: ProjectFolder,
  stage: number,
): Promise<ReviewStatistics> {
  const review = await Review.require(folder);
  const dishes = review.scoring.dishes
    .map((dish) => ({ ...dish, seeds: review.seeds.get(dish.name)! }))
    .filter(({ seeds }) => seeds.length > 0);
  const { control, timeUnit } = (await readSettings(folder)).value;
  const { analysis } = analyzeStage(dishes, stage, { control, timeUnit });
  return {
    finding: analysis.finding,
    timeUnit: analysis.timeUnit,
    treatments: analysis.treatments.map(
      ({ label, seeds, germinated, germinationPercent, meanTime, observed }) => ({
        ...{ label, seeds, germinated, germinationPercent, meanTime, observed },
      }),
    ),
  };
}
