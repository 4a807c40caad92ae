import { Lexer, parse } from "yaml";
import { InputError, messageOf } from "./errors.js";
import { MAX_NESTING } from "./limits.js";

/** Counts the levels that open within a line. Those that take a line each soon fill the file. */
function isNestedTooDeep(text: string): boolean {
  let [brackets, marks] = [0, 0];
  for (const token of new Lexer().lex(text)) {
    if (token === "[" || token === "{") brackets++;
    else if (token === "]" || token === "}") brackets--;
    else if (token === "-" || token === "?" || token === ":") marks++;
    else if (token === "," || token.endsWith("\n")) marks = 0;
    if (brackets + marks > MAX_NESTING) return true;
  }
  return false;
}

interface YamlOptions {
  /** Under "failsafe", every value stays the text that was typed. */
  schema?: "core" | "failsafe";
  reviver?: (key: unknown, value: unknown) => unknown;
}

/** Parses the text of a user's YAML or JSON file, which `path` names in any error. */
export function parseYaml(
  path: string,
  text: string,
  { schema = "core", reviver = (_, value) => value }: YamlOptions = {},
): unknown {
  if (text.includes("\0")) throw new InputError(`${path}: save this file as UTF-8 text.`);
  const lines = text.replace(/\r\n?/g, "\n");
  if (isNestedTooDeep(lines)) {
    throw new InputError(`${path}: this is nested over ${MAX_NESTING} deep. Check its brackets.`);
  }
  try {
    return parse(lines, reviver, { schema, merge: true, logLevel: "error" });
  } catch (error) {
    const syntax = /\.json$/i.test(path) ? "JSON" : "YAML";
    throw new InputError(
      `${path}: this is not valid ${syntax}. ${messageOf(error).split(":\n")[0]}`,
    );
  }
}
