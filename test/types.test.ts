import { join } from "node:path";
import ts from "typescript";
import { expect, it } from "vitest";

it("the package's types compile in a strict program that has no DOM and checks its libraries", () => {
  const program = ts.createProgram([join(import.meta.dirname, "../dist/index.d.ts")], {
    ...{ strict: true, exactOptionalPropertyTypes: true, skipDefaultLibCheck: true },
    ...{ module: ts.ModuleKind.NodeNext, lib: ["lib.es2022.d.ts"], types: ["node"] },
  });
  const faults = ts.getPreEmitDiagnostics(program);
  expect(faults.map(({ file, messageText }) => [file?.fileName, messageText])).toEqual([]);
});
