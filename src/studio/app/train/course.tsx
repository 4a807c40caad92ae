import type { VNode } from "preact";
import type { Course } from "../../../workflows/project/run-record.js";
import { colorOf } from "../colors.js";
import { LineChart } from "../parts/line-chart.js";
import { linkTo } from "../route.js";
import { pictureAddress } from "../server.js";
import { classes } from "../store.js";
import { baseName } from "../wording.js";

const LINE = "#1f6b4f";
const SAMPLE_SIDE = 640;

function Sample({ path, width, height, boxes, labeled }: Course["samples"][number]): VNode {
  return (
    <figure>
      <a href={linkTo("label", path)} title={path}>
        <svg
          viewBox={`0 0 ${width} ${height}`}
          role="img"
          aria-label={`The model's boxes on ${path}`}
        >
          <image href={pictureAddress(path, SAMPLE_SIDE)} width={width} height={height} />
          {boxes.map(({ x1, y1, x2, y2, classId }, at) => (
            <rect
              key={at}
              x={x1}
              y={y1}
              width={x2 - x1}
              height={y2 - y1}
              stroke={colorOf(classId)}
            />
          ))}
        </svg>
      </a>
      <figcaption>
        <span class="name">{baseName(path)}</span>
        <span class="soft">
          Counts {boxes.length}; you labelled {labeled}
        </span>
      </figcaption>
    </figure>
  );
}

/** A training's curves, and what the model makes of a few photos. */
export function CourseView({
  course: { loss, map50, samples, unseen },
}: {
  course: Course;
}): VNode {
  const latest = Math.max(...[...loss, ...map50].map(({ minutes }) => minutes));
  const photos = unseen ? "photos that it does not learn from" : "the photos that it learns from";
  return (
    <>
      <div class="charts">
        <figure>
          <h3>Mistakes while learning</h3>
          <p class="soft small">Falls as it learns. It may rise when unlabelled photos join in.</p>
          <LineChart
            x="Minutes"
            y="Loss"
            xMax={latest}
            height={170}
            series={[{ color: LINE, points: loss.map(({ minutes, value }) => [minutes, value]) }]}
          />
        </figure>
        <figure>
          <h3>Agreement with your labels</h3>
          <p class="soft small">On {photos}. 100 is faultless.</p>
          {map50.length > 0 ? (
            <LineChart
              x="Minutes"
              y="mAP50 (%)"
              xMax={latest}
              yMax={100}
              shape="dots"
              height={170}
              series={[
                { color: LINE, points: map50.map(({ minutes, value }) => [minutes, 100 * value]) },
              ]}
            />
          ) : (
            <p class="placeholder">The first check is still to come.</p>
          )}
        </figure>
      </div>
      {samples.length > 0 && (
        <>
          <div class="row wraps">
            <h3>What it finds on {photos}</h3>
            <span class="push" />
            {classes.value.slice(0, 8).map((name, id) => (
              <span key={name} class="row small">
                <i class="swatch" style={{ background: colorOf(id) }} />
                {name}
              </span>
            ))}
          </div>
          <div class="samples">
            {samples.map((sample) => (
              <Sample key={sample.path} {...sample} />
            ))}
          </div>
        </>
      )}
    </>
  );
}
