import { MAX_NESTING } from "./limits.js";

const [QUOTE, BACKSLASH] = [0x22, 0x5c];
/** Square and curly brackets differ by one bit. */
const [CURLY_BIT, OPENING, CLOSING] = [0x20, 0x7b, 0x7d];

function isNestedTooDeep(bytes: Uint8Array): boolean {
  let depth = 0;
  for (let at = 0; at < bytes.length && depth <= MAX_NESTING; at++) {
    const byte = bytes[at]!;
    if ((byte | CURLY_BIT) === OPENING) depth++;
    else if ((byte | CURLY_BIT) === CLOSING) depth--;
    else if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    }
  }
  return depth > MAX_NESTING;
}

/** `JSON.parse` of UTF-8, which first refuses the nesting that would take it gigabytes. */
export function parseJson(bytes: Uint8Array): unknown {
  if (isNestedTooDeep(bytes)) throw new SyntaxError(`it is nested over ${MAX_NESTING} deep`);
  return JSON.parse(new TextDecoder().decode(bytes));
}
