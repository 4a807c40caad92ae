import * as fc from "fast-check";

const PIECES = [
  "",
  "null",
  "-",
  "9e999",
  "\0",
  "[]",
  "{}",
  "<a/>",
  "\n",
  '"',
  "&",
  "0",
  "&#99999999;",
];

/** The text with a few characters cut out or put in. */
export function mangledText(text: string): fc.Arbitrary<string> {
  return fc
    .tuple(fc.noBias(fc.nat(text.length)), fc.nat(6), fc.constantFrom(...PIECES))
    .map(([at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut));
}

/** Well-formed JSON or XML in which one value is of another kind, which gets past the syntax. */
export function mangledValue(text: string): fc.Arbitrary<string> {
  const isXml = text.startsWith("<");
  const value = isXml
    ? /(?<==")[^"]*|(?<=>)[^<>]+(?=<)/g
    : /(?<=[:,[])("[^"]*"(?!:)|[\w.]+|\[[^[\]{}]*\])/g;
  const others = isXml
    ? ["", "-1", "1e999", "x", "__proto__", "99999999999", "&lt;", "<a/>", "<pt/>"]
    : ["null", "-1", "1e999", '""', '"__proto__"', "[]", "{}", "[null]", "[[]]", "true", "1e308"];
  return fc
    .tuple(fc.noBias(fc.constantFrom(...text.matchAll(value))), fc.constantFrom(...others))
    .map(
      ([{ index, 0: old }, other]) => text.slice(0, index) + other + text.slice(index + old.length),
    );
}

/** `FUZZ=50 npx vitest run fuzz` tries fifty times as many cases. */
export function fuzzRuns(usual: number): fc.Parameters<unknown> {
  return { seed: 1, numRuns: usual * Number(process.env.FUZZ ?? 1) };
}
