import { expect, it } from "vitest";
import { classColor } from "../../src/photos/palette.js";
import { precisionFigure } from "../../src/report/training-figures.js";

it("draws a class's curve in the colour of its boxes, also where another class has none", () => {
  const figure = precisionFigure(["seed", "seedling"], [null, Array(101).fill(0.5)]);
  expect(figure.svg).toContain(classColor(1));
  expect(figure.svg).not.toContain(classColor(0));
});
