import { bullets, folded } from "./blocks.js";
import { listed } from "./format.js";
import { type Content, html } from "./html.js";

export interface Blank {
  /** The treatment that lacks a value. */
  owner: string;
  field: string;
  reason: string;
}

const NAMES_SHOWN = 8;
const REASONS_SHOWN = 40;

/** Says once for each reason which values it leaves undefined. */
export function reasonsForBlanks(blanks: readonly Blank[]): Content {
  const byReason = new Map<string, { owners: Set<string>; fields: Set<string> }>();
  for (const { owner, field, reason } of blanks) {
    if (!byReason.has(reason)) byReason.set(reason, { owners: new Set(), fields: new Set() });
    byReason.get(reason)!.owners.add(owner);
    byReason.get(reason)!.fields.add(field);
  }
  const items = [...byReason].slice(0, REASONS_SHOWN).map(([reason, { owners, fields }]) => {
    const names = [...owners].slice(0, NAMES_SHOWN).join("; ");
    const rest = owners.size > NAMES_SHOWN && ` and ${owners.size - NAMES_SHOWN} more`;
    return html`${reason} <span class="note">${listed([...fields], 3)}: ${names}${rest}.</span>`;
  });
  return items.length > 0 && folded("Why some values are blank or marked", bullets(items));
}
