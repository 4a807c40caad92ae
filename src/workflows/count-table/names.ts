import { durationUnit, type DurationUnit, unitInName } from "../../files/durations.js";
import { headerKey } from "../../files/table.js";

// The names that people give to the columns of a count table, as patterns over `headerKey`.
const NUMBER_OF = "(?:n|no|nr|num|number|count|total)?(?:of)?";
const GERMINATED = `${NUMBER_OF}(?:seeds?|seedlings?)?(?:germ|germinated|germinations?|germinants?|emerged|emergence|counts?)?(?:seeds?|seedlings?|counts?|number|no)?`;
const CUMULATIVE = "(?:cum|cumul|cumulative|cumulated|accumulated)";
const ID = "(?:id|no|nr|num|number|name|code|label)?";

const PATTERNS = {
  dish: `(?:petri)?(?:dish|plate)${ID}|petri|培养皿(?:编号)?|皿号|schale|placa|boite`,
  container: `(?:tray|pot|box|unit|plot|tube|well)${ID}|id`,
  seeds: `${NUMBER_OF}seeds?(?:sown|total|tested|planted|perdish|number|no|n)?|${NUMBER_OF}(?:sown|sowed|planted|tested)(?:seeds)?|(?:供试)?种子(?:总)?数|播种数|samen|semillas|sementes|graines`,
  seedsPerhaps: "n|total|ntotal|ntot|totaln|size|samplesize|seedcount",
  sowing:
    "(?:sowing|sow|sown|start|planting)(?:date|time|on|at)?|date(?:of)?(?:sowing|sown)|播种日期",
  unit: "timeunits?",
  date: "(?:count|observation|scoring)?date(?:time)?|timestamp|datum|fecha|日期",
  new: `(?:new|newly|daily)${GERMINATED}|${GERMINATED}new|新增(?:发芽数)?`,
  cumulative: `${CUMULATIVE}${GERMINATED}|${GERMINATED}${CUMULATIVE}|累计(?:发芽数)?`,
  germinated: `(?=.*(?:germ|emerg|count|seedling))${GERMINATED}|发芽(?:种子)?数|萌发数|gekeimt|germinadas|germees`,
  lost: `${NUMBER_OF}(?:seeds)?lost(?:seeds)?`,
  block: `(?:block|blk|bloc|bloque|bloco)${ID}|区组`,
  replicate: `(?:rep|reps|repl|replicate|replicates|replication|replica|repeat|repetition|repeticao|repeticion|wiederholung|wdh)${ID}|r|重复`,
  identifier: "id|uid|sample(?:id|no)|barcode|no|nr|number|index|row|obs|column\\d+|序号|编号",
  treatment:
    "treatments?|treat|trt|group|genotype|cultivar|variety|species|accession|lot|seedlot|dose|处理|品种",
  remark: `notes?|comments?|remarks?|observer|operator|scorer|scoredby|countedby|initials|photo|image|file|备注`,
  outcome: `sum|mean|average|f?gp|mgt|t\\d0|final.*|.*(?:percent|percentage|pct)|germination(?:rate|index|energy|speed)|${NUMBER_OF}(?:(?:un|non|not)germinated|remaining|dead|hard|fresh|empty|viable|normal|abnormal|rotten|moul?dy?|dormant)(?:seeds|seedlings)?|发芽[率势]|合计`,
} as const;

export type ColumnKind = keyof typeof PATTERNS;

const MATCHERS = new Map(
  Object.entries(PATTERNS).map(([kind, pattern]) => [kind, new RegExp(`^(?:${pattern})$`)]),
);

export function isNamed(name: string, ...kinds: ColumnKind[]): boolean {
  return kinds.some((kind) => MATCHERS.get(kind)!.test(headerKey(name)));
}

/** `time`, `Day`, `time_h`, `Hours after sowing`, `DAS`. */
export function isTimeName(name: string): boolean {
  const rest = headerKey(name)
    .replace(/(after|since|from|post)(sowing|imbibition|start|planting|treatment)/, "")
    .replace(/^(elapsed|incubation|observation|count|germination)(?=.{3})/, "")
    .replace(/^(time(point)?|zeit|temps|tiempo|tempo|时间|t$)(in)?|(?<=天)数$/, "");
  if (rest === "") return /\p{L}/u.test(name);
  // Alone, "m", "s" and "w" more often stand for other things.
  return !/^[msw]$/.test(headerKey(name)) && durationUnit(rest) !== undefined;
}

const LOOK_WORDS =
  /^(t|x|time|at|after|n|no|counts?|germ|germinated|germination|new|cum|cumulative|第)$/i;

/** The time in the header of a wide table: `Day01`, `D0`, `24 h`, `t=36`, `第3天` or a bare `7`. */
export function lookInName(name: string): { amount: number; unit?: DurationUnit } | undefined {
  const parts = /^([^\d%]*)(\d+(?:[.,]\d+)?)([^\d%]*)$/.exec(name.normalize("NFKC"));
  if (!parts || /^-$/.test(parts[1]!)) return undefined;
  const words = `${parts[1]} ${parts[3]}`.match(/\p{L}+/gu) ?? [];
  const isUnit = (word: string): boolean => !/^[ms]$/i.test(word) && !!durationUnit(word);
  if (!words.every((word) => isUnit(word) || LOOK_WORDS.test(word))) return undefined;
  if (/^no?$/i.test(words.join(""))) return undefined;
  return { amount: Number(parts[2]!.replace(",", ".")), unit: unitInName(words.join(" ")) };
}

export interface LengthName {
  part: "root" | "shoot" | "length";
  /** "2" in `root2`: the columns of one seedling share it. */
  seedling: string;
}

const LENGTH =
  /^(?:mean|average)?(?:(root|radicle|胚?根)|(shoot|hypocotyl|coleoptile|plumule|芽|苗)|(?:seedling|total)?(?=len))(?:len|length|[长高])?(?:mm|cm)?(\d*)$/;

export function lengthInName(name: string): LengthName | undefined {
  const [whole, root, shoot, seedling = ""] = LENGTH.exec(headerKey(name)) ?? [];
  return whole ? { part: root ? "root" : shoot ? "shoot" : "length", seedling } : undefined;
}
