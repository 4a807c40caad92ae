import { Parser } from "saxen";
import { MAX_NESTING } from "../limits.js";

const CHUNK_BYTES = 2 ** 20;

export interface XmlElement {
  /** Without a namespace's prefix, as are the names of the attributes. */
  name: string;
  parent?: XmlElement;
  attributes: Partial<Record<string, string>>;
  text: string;
}

function unprefixed(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

/** saxen cuts a numbered character to 16 bits. */
function withAstralLetters(text: string): string {
  return text.replace(/&#(\d{5,6}|x[\da-f]{5});/gi, (_, code: string) =>
    String.fromCodePoint(Number(`0${code}`)),
  );
}

/** Calls `visit` as each element closes. No tree is kept, so memory does not grow with the file. */
export function eachElement(xml: Uint8Array, visit: (element: XmlElement) => void): void {
  let open: XmlElement | undefined;
  let depth = 0;
  const parser = new Parser()
    .on("openTag", (name, read, decode) => {
      if (++depth > MAX_NESTING) throw new Error(`it is nested over ${MAX_NESTING} deep`);
      open = { name: unprefixed(name), parent: open, attributes: {}, text: "" };
      for (const [key, value] of Object.entries(read())) {
        open.attributes[unprefixed(key)] = decode(value);
      }
    })
    .on("text", (text, decode) => {
      if (open) open.text += text.includes("&") ? decode(withAstralLetters(text)) : text;
    })
    .on("cdata", (text) => {
      if (open) open.text += text;
    })
    .on("closeTag", () => {
      depth--;
      visit(open!);
      open = open!.parent;
    });
  const decoder = new TextDecoder();
  for (let at = 0; at < xml.length; at += CHUNK_BYTES) {
    parser.write(decoder.decode(xml.subarray(at, at + CHUNK_BYTES), { stream: true }));
  }
  parser.end();
}
