import { Parser } from "saxen";
import { MAX_NESTING } from "./limits.js";

const CHUNK_BYTES = 2 ** 20;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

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
        open.attributes[unprefixed(key)] = value.includes("&")
          ? decode(withAstralLetters(value))
          : value;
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

/**
 * A document as nested objects, from its root's name down. Attributes and children alike are fields, a
 * repeated child makes a list, and an element with nothing but text is that text, trimmed.
 */
export function parseXml(xml: Uint8Array): unknown {
  type Fields = Record<string, unknown>;
  const children = new Map<XmlElement | undefined, Fields>();
  eachElement(xml, (element) => {
    const { name, parent, attributes } = element;
    const text = element.text.trim();
    const own = children.get(element);
    children.delete(element);
    const isText = !own && (text !== "" || Object.keys(attributes).length === 0);
    const value = isText ? text : { ...attributes, ...own };
    const siblings = children.get(parent) ?? (Object.create(null) as Fields);
    const earlier = siblings[name];
    if (Array.isArray(earlier)) earlier.push(value);
    else siblings[name] = earlier === undefined ? value : [earlier, value];
    children.set(parent, siblings);
  });
  const document = children.get(undefined);
  if (!document) throw new Error("it is empty");
  return document;
}

/** The reverse of `parseXml`, with every field as a child on a line of its own. */
export function formatXml(fields: object, indent = ""): string {
  const element = (name: string, value: string | number | object): string => {
    const content =
      typeof value === "object"
        ? `\n${formatXml(value, `${indent}  `)}${indent}`
        : String(value).replace(/[&<>]/g, (character) => ENTITIES[character]!);
    return `${indent}<${name}>${content}</${name}>\n`;
  };
  return Object.entries(fields as Record<string, object>)
    .flatMap(([name, values]) => [values].flat().map((value) => element(name, value)))
    .join("");
}
