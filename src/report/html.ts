/** Markup that is safe to embed. Make it with `html`, which escapes everything else. */
export class Html {
  constructor(readonly markup: string) {}
}

/** Text and numbers are escaped, lists are joined, and `null`, `undefined` and `false` vanish. */
export type Content = Html | string | number | false | null | undefined | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (content === null || content === undefined || content === false) return "";
  if (typeof content === "object") return content.map(markupOf).join("");
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template whose values stay text, between tags and inside quoted attributes. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  // Indentation would otherwise be much of a large table's size.
  const compact = parts.map((part) => part.replace(/\n\s+/g, "\n"));
  return new Html(compact.reduce((markup, part, at) => markup + markupOf(values[at - 1]) + part));
}
