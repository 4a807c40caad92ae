// Boxes wait on disk, a photo a line, until they are written as labels. Millions do not fit in memory.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import type { NamedPhoto } from "../../datasets/labels.js";
import { replayable } from "../../lists/replayable.js";

type Line = [name: string, width: number, height: number, boxes: BoxFields[]];
type BoxFields = [x1: number, y1: number, x2: number, y2: number, classId: number, score?: number];

export function spoolLine({ name, width, height, boxes }: NamedPhoto): string {
  const fields = boxes.map((b): BoxFields => [b.x1, b.y1, b.x2, b.y2, b.classId, b.score]);
  // JSON leaves some characters as they are that end a line for readline.
  return `${JSON.stringify([encodeURI(name), width, height, fields] satisfies Line)}\n`;
}

export function spooledPhotos(spools: readonly string[]): AsyncIterable<NamedPhoto> {
  return replayable(async function* () {
    for (const spool of spools) {
      for await (const line of createInterface({ input: createReadStream(spool) })) {
        const [name, width, height, fields] = JSON.parse(line) as Line;
        const boxes = fields.map(([x1, y1, x2, y2, classId, score]) => ({
          x1,
          y1,
          x2,
          y2,
          classId,
          score,
        }));
        yield { name: decodeURI(name), width, height, boxes };
      }
    }
  });
}
