import type { Command } from "commander";
import { counted, fixed, significant } from "../../report/format.js";
import type { SurveyAnalysis } from "../../stats/survey/plots.js";
import type { TrialOptions } from "../../workflows/trial/options.js";
import type { TrialResult } from "../../workflows/trial/results.js";
import type { TrialShardResult } from "../../workflows/trial/shard.js";
import { toList, toNumber } from "../arguments.js";
import { addInferenceFlags } from "../engine-flags.js";
import { printResult, terminalMonitor, textTable } from "../output.js";
import { addShardFlag } from "../shard-flag.js";
import { addStatsFlags } from "../stats-flags.js";
import { describeAnalysis } from "./stats.js";

function describeSurvey({ treatments, finding }: SurveyAnalysis): string {
  const rows = treatments.flatMap(({ label, plants }) =>
    plants.map(({ group, count, density, percentControl, letters }) => [
      ...[label, group, String(count)],
      ...[significant(density), letters ?? "", fixed(percentControl)],
    ]),
  );
  const header = ["Treatment", "Plants", "Counted", "Per m²", "", "Control (%)"];
  return `${textTable([header, ...rows])}\n\n${finding}`;
}

function describePhotos({ photos, newPhotos }: { photos: number; newPhotos: number }): string {
  return `${counted(photos, "photo")}, ${newPhotos} of them new.`;
}

function describeShard(result: TrialShardResult): string {
  return `Shard ${result.shard}: ${describePhotos(result)}`;
}

export function describeTrial(result: TrialResult): string {
  return [
    result.kind === "survey" ? describeSurvey(result.analysis) : describeAnalysis(result.analysis),
    `${describePhotos(result)}\nReport: ${result.report}`,
  ].join("\n\n");
}

export function addTrialCommand(program: Command): void {
  const command = program
    .command("trial")
    .description("Score a time-lapse, a final count or a weed survey, and report it")
    .argument("<photos...>", "a folder of photos, or of one folder per dish or plot")
    .requiredOption("--model <file>", "a model.safetensors from train")
    .requiredOption("--out <dir>", "the folder for the tables, figures and report.html")
    .option("--design <sheet>", "a CSV or xlsx sheet with each dish's treatment")
    .option(
      "--germinated <classes>",
      "the classes that mean germinated, earliest stage first",
      toList,
    )
    .option("--ignore <classes>", "classes that are no seeds or plants", toList)
    .option("--crop <classes>", "in a survey, the classes that are not weeds", toList)
    .option(
      "--interval <time>",
      "the time per frame number, the last number in a name, such as 30m",
    )
    .option("--times <sheet>", "a sheet with the columns photo and time")
    .option("--sown <time>", "a date and time, or how long before the first photo (default: 0h)")
    .option("--seeds <number>", "seeds sown per dish, where no sheet says", toNumber)
    .option("--soil", "seeds are unseen until they emerge (default: the photos tell)")
    .option("--no-soil", "seeds lie in the open")
    .option("--one-look", "each photo shows other seeds, and a dish's photos are added up")
    .option("--dishes <number>", "dishes in each photo (default: found)", toNumber)
    .option("--regions <sheet>", "where the dishes lie: dish, x1, y1, x2, y2")
    .option("--corrections <sheet>", "your own verdicts on seeds (default: OUT/corrections.csv)")
    .option(
      "--strips <number|all>",
      "film strips of the least certain seeds (default: 12)",
      (text) => (text === "all" ? text : toNumber(text)),
    )
    .option("--json", "print the result as one JSON object");
  addInferenceFlags(addStatsFlags(addShardFlag(command))).action(
    async (
      photos: string[],
      { json, shard, ...flags }: TrialOptions & { json?: boolean; shard?: string },
    ) => {
      const { trial } = await import("../../workflows/trial/trial.js");
      const options = { ...flags, photos, ...terminalMonitor() };
      if (shard === undefined) printResult(await trial(options), json, describeTrial);
      else printResult(await trial({ ...options, shard }), json, describeShard);
    },
  );
}
