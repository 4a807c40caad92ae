import type { GerminationAnalysis, TreatmentResult } from "../../stats/results.js";
import { dataTable, detailed, folded, note, paragraph } from "../blocks.js";
import { counted, fixed, pValue, significant } from "../format.js";
import type { Content } from "../html.js";
import type { Section } from "../page.js";
import { factorColumns } from "./treatments.js";

function curveTestBlock({ curveTest, treatments }: GerminationAnalysis): Content {
  if (!curveTest) return null;
  const { p, permutations, pairs } = curveTest;
  return [
    paragraph(
      `Whole curves, compared by shuffling dishes between treatments: ${pValue(p)} (${counted(permutations, "arrangement")}). ${curveTest.note ?? ""}`,
    ),
    pairs.length > 1 &&
      folded(
        "Curves, pair by pair",
        dataTable(pairs, [
          { header: "Treatment", text: true, cell: ({ first }) => treatments[first]!.label },
          { header: "Against", text: true, cell: ({ second }) => treatments[second]!.label },
          { header: "Unadjusted", cell: (pair) => pValue(pair.p) },
          { header: "Holm-adjusted", cell: (pair) => pValue(pair.adjustedP) },
        ]),
      ),
  ];
}

export function comparisonsSection(analysis: GerminationAnalysis): Section | false {
  const { comparisons, treatments } = analysis;
  const terms = comparisons.flatMap(({ label, anova }) =>
    anova.map((term, at) => ({ ...term, response: at === 0 ? label : "" })),
  );
  const untested = Map.groupBy(
    comparisons.filter(({ reason }) => reason),
    ({ reason }) => reason,
  );
  return (
    treatments.length > 1 && {
      title: "Tests",
      body: [
        terms.length > 0 && [
          dataTable(terms, [
            { header: "Response", text: true, cell: (row) => row.response },
            { header: "Term", text: true, cell: (row) => row.term },
            { header: "df", cell: (row) => `${row.df}, ${Number(row.residualDf.toFixed(1))}` },
            { header: "F", cell: (row) => significant(row.f) },
            { header: "p", cell: (row) => pValue(row.p).replace(/^p (= )?/, "") },
          ]),
          note("Analysis of variance with the dish as the unit. Pairs are in pairs.csv."),
        ],
        [...untested].map(([reason, same]) =>
          paragraph(`Not tested: ${same.map(({ label }) => label).join("; ")}. ${reason}`),
        ),
        curveTestBlock(analysis),
      ],
    }
  );
}

export function toleranceSection(analysis: GerminationAnalysis): Section | false {
  const checked = analysis.treatments.filter(({ tolerance }) => tolerance);
  const outside = checked.filter(({ tolerance }) => !tolerance!.within);
  const table = (rows: TreatmentResult[]): Content =>
    dataTable(rows, [
      ...factorColumns(analysis),
      { header: detailed("Mean", "(%)"), cell: (row) => fixed(row.tolerance!.mean) },
      { header: detailed("Range", "(points)"), cell: (row) => fixed(row.tolerance!.range) },
      { header: detailed("Tolerated", "(points)"), cell: (row) => row.tolerance!.tolerated },
      { header: "Agree", text: true, cell: (row) => (row.tolerance!.within ? "yes" : "no") },
    ]);
  const all = counted(checked.length, "treatment");
  return (
    checked.length > 0 && {
      title: "Replicate tolerance",
      body: [
        outside.length === 0
          ? paragraph(
              `The replicates agree within the tolerated range in all that were checked (${all}).`,
            )
          : [
              paragraph(
                `In ${outside.length} of ${all} checked, the replicates differ more than the sampling of seeds explains. Look at those dishes, or repeat the test.`,
              ),
              table(outside),
            ],
        outside.length < checked.length && folded("Every treatment checked", table(checked)),
        note("An advisory check in the manner of seed-testing rules, and no certificate."),
      ],
    }
  );
}
