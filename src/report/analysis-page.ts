import { version } from "../files/version.js";
import { bullets, folded, paragraph, warning } from "./blocks.js";
import type { Figure } from "./figure.js";
import type { Content } from "./html.js";
import { renderPage, type Section } from "./page.js";

/** What a command adds to the report of an analysis. */
export interface ReportAdditions {
  title?: string;
  subtitle?: string;
  simulated?: boolean;
  /** Shown under the finding, with those of the analysis. */
  warnings?: readonly string[];
  /** Placed after the statistics and before the methods. */
  sections?: readonly (Section | false | undefined)[];
  /** Sentences on how the data were obtained. They open the methods paragraph. */
  methods?: readonly string[];
}

export interface Report {
  html: string;
  figures: Figure[];
}

interface AnalysisParts {
  title: string;
  analysis: { finding: string; warnings: readonly string[]; methods: readonly string[] };
  facts: Content;
  sections: readonly (Section | false | undefined)[];
  settings: readonly string[];
}

const WARNINGS_SHOWN = 3;

/** The first few in full view, and the others folded. */
export function warningBlocks(warnings: readonly string[]): Content {
  const further = warnings.slice(WARNINGS_SHOWN);
  return [
    warnings.slice(0, WARNINGS_SHOWN).map(warning),
    further.length > 0 && folded(`Further warnings (${further.length})`, bullets(further)),
  ];
}

/** The finding first, then the statistics, the command's own sections and the methods. */
export function analysisPage(parts: AnalysisParts, additions: ReportAdditions): string {
  const { analysis } = parts;
  const finding = analysis.finding.replace(/\bp ([<=]) /g, "p\u00a0$1\u00a0");
  const [headline, ...rest] = finding.split(/(?<=[\p{Ll}\d%)]{2}\.) (?=\p{Lu})/u);
  const warnings = [...(additions.warnings ?? []), ...analysis.warnings];
  const methods = [
    ...(additions.methods ?? []),
    ...analysis.methods,
    `The analysis used Plumule ${version} on Node.js ${process.versions.node} (${parts.settings.join("; ")}).`,
  ];
  return renderPage({
    title: additions.title ?? parts.title,
    subtitle: additions.subtitle,
    simulated: additions.simulated,
    finding: rest.length > 0 ? [headline, rest.join(" ")] : [headline],
    lead: [parts.facts, warningBlocks(warnings)],
    sections: [
      ...parts.sections,
      ...(additions.sections ?? []),
      { title: "Methods", body: paragraph(methods.join(" ")) },
    ],
  });
}
