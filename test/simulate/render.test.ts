import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { advance } from "../../src/simulate/geometry.js";
import { planTrial } from "../../src/simulate/plan.js";
import { renderFrame } from "../../src/simulate/render.js";
import { trueBoxes } from "../../src/simulate/truth.js";

const oneDish = { doses: [60], dishesPerDose: 1 };

async function greyFrame(plan, frame) {
  const pixels = await sharp(await renderFrame(plan, plan.series[0], frame))
    .greyscale()
    .raw()
    .toBuffer();
  return (point) => pixels[Math.floor(point.y) * plan.photoSize.width + Math.floor(point.x)];
}

/** The same trial with its first dish's seeds changed. */
function altered(plan, change) {
  const copy = structuredClone(plan);
  copy.series[0].dishes[0].seeds.forEach((seed) => Object.assign(seed, change));
  return copy;
}

function pointsIn({ x1, y1, x2, y2 }) {
  const points = [];
  for (let y = Math.floor(y1); y < y2; y++) {
    for (let x = Math.floor(x1); x < x2; x++) points.push({ x, y });
  }
  return points;
}

describe("renderFrame", () => {
  it("gives the same bytes whatever was rendered before", async () => {
    const options = { doses: [0, 60], dishesPerDose: 1, size: 128 };
    const [fresh, used] = [planTrial(options), planTrial(options)];
    await renderFrame(used, used.series[0], 3);
    const other = await renderFrame(used, used.series[1], 2);
    const photo = await renderFrame(fresh, fresh.series[1], 9);
    expect(photo.equals(await renderFrame(used, used.series[1], 9))).toBe(true);
    expect(photo.equals(other)).toBe(false);
  });

  it.each([{}, { substrate: "soil" }, { buried: true }, { seedsPerDish: 100 }, { size: 256 }])(
    "shows every seed germinated from its very first moment, with %j",
    async (options) => {
      const plan = planTrial({ ...oneDish, turns: 1, ...options });
      const [started, waiting] = [30, 30.001].map((germinationHours) =>
        altered(plan, { germinationHours }),
      );
      const [after, before] = [await greyFrame(started, 5), await greyFrame(waiting, 5)];
      const boxes = trueBoxes(started, started.series[0], 5);
      expect(boxes).toHaveLength(plan.settings.seedsPerDish);
      for (const box of boxes) {
        const brightened = pointsIn(box).filter((point) => after(point) - before(point) > 40);
        expect(box.classId).toBe(1);
        expect(brightened.length).toBeGreaterThanOrEqual(3);
      }
    },
  );

  it("draws a pale root at the tip of germinated seeds, and of no others", async () => {
    const plan = planTrial({ ...oneDish, clutter: 0 });
    const [dish] = plan.series[0].dishes;
    const grey = await greyFrame(plan, 5);
    const boxes = trueBoxes(plan, plan.series[0], 5);
    const pale = boxes.map((box) => {
      const seed = dish.seeds[box.seed];
      return Number(grey(advance(box, seed.angle, seed.halfLength * 1.14 + 2)) > 125);
    });
    expect(pale).toEqual(boxes.map((box) => box.classId));
    expect(new Set(pale).size).toBe(2);
  });

  it("draws nothing of a seedling outside its box", async () => {
    const plan = planTrial({ ...oneDish, turns: 1, nudges: 1 });
    const [sown, bare] = [
      await greyFrame(plan, 15),
      await greyFrame(altered(plan, { lostFrame: 1 }), 15),
    ];
    const boxes = trueBoxes(plan, plan.series[0], 15);
    const bright = pointsIn({ x1: 0, y1: 0, x2: 512, y2: 512 }).filter(
      (point) => sown(point) - bare(point) > 70,
    );
    const boxed = ({ x, y }) =>
      boxes.some((box) => box.x1 <= x + 1 && x <= box.x2 && box.y1 <= y + 1 && y <= box.y2);
    expect(bright.length).toBeGreaterThan(2000);
    expect(bright.filter((point) => !boxed(point))).toEqual([]);
  });

  it.each(["dark", "fogged"])("leaves little contrast in a %s frame", async (state) => {
    const plan = planTrial({ ...oneDish, size: 256 });
    const contrast = async () => {
      const grey = await greyFrame(plan, 10);
      const levels = pointsIn({ x1: 96, y1: 96, x2: 160, y2: 160 }).map(grey);
      return Math.max(...levels) - Math.min(...levels);
    };
    const clear = await contrast();
    plan.series[0].frames[10].state = state;
    expect(await contrast()).toBeLessThan(clear / 3);
  });
});
