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
  const byReason = Map.groupBy(blanks, ({ reason }) => reason);
  const items = [...byReason].slice(0, REASONS_SHOWN).map(([reason, same]) => {
    const owners = new Set(same.map(({ owner }) => owner));
    const fields = new Set(same.map(({ field }) => field));
    const names = [...owners].slice(0, NAMES_SHOWN).join("; ");
    const rest = owners.size > NAMES_SHOWN && ` and ${owners.size - NAMES_SHOWN} more`;
    return html`${reason} <span class="note">${listed([...fields], 3)}: ${names}${rest}.</span>`;
  });
  return items.length > 0 && folded("Why some values are blank or marked", bullets(items));
}
