import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { hoursText } from "../../../report/trial/seed-status.js";
import type { Outcome } from "../../../tracking/dish.js";
import type { Verdict } from "../../../workflows/project/review.js";
import { useShortcuts } from "../hooks.js";
import { Choices, IconButton } from "../parts/controls.js";
import { Thumbnail } from "../parts/thumbnail.js";
import { tileAddress } from "../server.js";
import { colorAt, type Film, outcomeText, placeOf, type SeedInDish } from "./seeds.js";

type Status = Outcome["status"] | "ignored";

const STATUSES: [Status, string, string][] = [
  ["germinated", "Germinated", "In the frame shown (G)"],
  ["ungerminated", "Not germinated", "In any frame (N)"],
  ["lost", "Lost", "Gone in the frame shown (L)"],
  ["ignored", "Not a seed", "Leave it out of the counts (X)"],
];

export function CloseUp({
  film,
  seed,
  look,
}: {
  film: Film;
  seed: number;
  look: number;
}): VNode | null {
  const place = placeOf(film, seed, look);
  if (!place) return null;
  return (
    <figure class="close-up">
      <img alt={`Seed ${seed}`} src={tileAddress(film.photos[look]!, place)} />
      <figcaption>{hoursText(film.looks[look]!)}</figcaption>
    </figure>
  );
}

/** One seed in every frame, and the ways to overrule the model. */
export function Strip(props: {
  film: Film;
  seed: SeedInDish;
  stage: number;
  look: number;
  onLook: (look: number) => void;
  /** Hears which frame the pointer is on. */
  onPoint: (look?: number) => void;
  onVerdict: (verdict: Verdict) => void;
  onConfirm: () => void;
}): VNode {
  const { film, seed, stage, look, onLook, onVerdict, onConfirm } = props;
  const outcome = seed.outcomes?.[stage];
  const status = outcome?.status ?? "ignored";
  const frames = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => frames.current!.children[look]?.scrollIntoView({ block: "nearest" }),
    [look, seed.seed, film],
  );

  /** `at` is the first look in which it holds. */
  const decide = (chosen: Status, at = look): void => onVerdict({ status: chosen, look: at });
  useShortcuts({
    g: () => decide("germinated"),
    n: () => decide("ungerminated"),
    l: () => decide("lost"),
    x: () => decide("ignored"),
    enter: (event) => !event.repeat && onConfirm(),
  });
  const [now, model] = [outcomeText(outcome), seed.model && outcomeText(seed.model[stage])];
  const isChanged = seed.reviewed && now !== model;
  return (
    <section class="strip">
      <div class="row">
        <h2 class="name">
          {seed.dish}, seed {seed.seed}
        </h2>
        <span class="whole outcome">{now}</span>
        {seed.reviewed && (
          <span class="badge good" title={model && `The model: ${model}`}>
            {model ? (isChanged ? "Corrected" : "Confirmed") : "Added"}
          </span>
        )}
        <span class="push" />
        {seed.reviewed && (
          <button class="quiet" onClick={() => onVerdict({ status: "model" })}>
            {model ? "Back to the model's" : "Remove"}
          </button>
        )}
      </div>
      <p class="soft small">
        Click the first frame in which it has germinated, or × on the first in which it is gone.
      </p>
      <div ref={frames} class="frames" onPointerLeave={() => props.onPoint()}>
        {film.looks.map((hours, at) => {
          const place = placeOf(film, seed.seed, at);
          const pick = (chosen: Status): void => {
            onLook(at);
            decide(chosen, at);
          };
          return (
            <div key={`${seed.dish} ${seed.seed} ${at}`} onPointerMove={() => props.onPoint(at)}>
              <button
                style={{ "--state": colorAt(outcome, hours) }}
                aria-current={at === look}
                title={film.photos[at]}
                onClick={() => pick("germinated")}
              >
                {place ? (
                  <Thumbnail address={tileAddress(film.photos[at]!, place)} />
                ) : (
                  <span class="thumbnail" />
                )}
                {hoursText(hours)}
              </button>
              <IconButton
                icon="close"
                label="Gone from this frame on"
                onClick={() => pick("lost")}
              />
            </div>
          );
        })}
      </div>
      <div class="row wraps">
        <Choices<Status>
          label="Outcome"
          options={STATUSES}
          value={status}
          onChoose={(chosen) => chosen !== status && decide(chosen)}
        />
        <button class="primary push" onClick={onConfirm}>
          {seed.reviewed ? "Next seed" : "Looks right"} <kbd>Enter</kbd>
        </button>
      </div>
    </section>
  );
}
