// Tables for a manuscript. Names are the user's, and stay text in both languages.
import type { TextTable } from "./tables.js";

function markdownText(text: string): string {
  return text.replace(/[\\`*_[\]<>|&~$#]/g, "\\$&");
}

export function markdownTable({ caption, header, rows, nameColumns }: TextTable): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |\n`;
  const [first, ...others] = [header, ...rows].map((cells) => line(cells.map(markdownText)));
  const rule = line(header.map((_, at) => (at < nameColumns ? "---" : "--:")));
  return `${markdownText(caption)}\n\n${first}${rule}${others.join("")}`;
}

const LATEX_SYMBOLS: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  // At the start of a row, these two would be read as part of the line break before it.
  "[": "{[}",
  "*": "{*}",
  "±": "$\\pm$",
  "−": "$-$",
  "–": "--",
};

function latexText(text: string): string {
  return text.replace(/[\\~^<>|[*±−–&%$#_{}]/g, (symbol) => LATEX_SYMBOLS[symbol] ?? `\\${symbol}`);
}

/** Needs the booktabs package. */
export function latexTable({ caption, header, rows, nameColumns }: TextTable): string {
  const line = (cells: string[]): string => `    ${cells.map(latexText).join(" & ")} \\\\`;
  return [
    "\\begin{table}",
    "  \\centering\\small",
    `  \\caption{${latexText(caption)}}`,
    `  \\begin{tabular}{${header.map((_, at) => (at < nameColumns ? "l" : "r")).join("")}}`,
    "    \\toprule",
    line(header),
    "    \\midrule",
    ...rows.map(line),
    "    \\bottomrule",
    "  \\end{tabular}",
    "\\end{table}\n",
  ].join("\n");
}
