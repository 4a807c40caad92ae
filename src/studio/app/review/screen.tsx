import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Point } from "../../../boxes/box.js";
import type { Verdict } from "../../../workflows/project/review.js";
import { useAnswer, useShortcuts } from "../hooks.js";
import { Choices } from "../parts/controls.js";
import { Empty, Pending } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";
import { LongList } from "../parts/long-list.js";
import { linkTo } from "../route.js";
import { call } from "../server.js";
import { act, isDone, state } from "../store.js";
import { Player } from "./player.js";
import { ReviewWork } from "./review-work.js";
import { Scored, type Scoring } from "./scored.js";
import { colorAt, eventLook, outcomeText, type SeedInDish } from "./seeds.js";
import { Statistics } from "./statistics.js";
import { CloseUp, Strip } from "./strip.js";

function certaintyOf({ model }: SeedInDish, stage: number): number {
  return model?.[stage]!.confidence ?? 1;
}

function Reviewer({ work, warnings }: { work: ReviewWork; warnings: string[] }): VNode {
  const review = work.review.value;
  // A failure here comes again, and is shown, at the next correction.
  useEffect(() => void work.catchUp().catch(() => undefined), [state.value.inputs.corrections]);
  const [onlyDish, setOnlyDish] = useState("");
  const [stage, setStage] = useState(0);
  const [chosen, setChosen] = useState<Pick<SeedInDish, "dish" | "seed">>();
  const [look, setLook] = useState(0);
  const [pointedLook, setPointedLook] = useState<number>();

  const queue = useMemo(() => {
    return review.dishes
      .filter(({ name }) => !onlyDish || name === onlyDish)
      .flatMap(({ name, seeds }) => seeds.map((seed) => ({ ...seed, dish: name })))
      .sort((a, b) => certaintyOf(a, stage) - certaintyOf(b, stage));
  }, [review, onlyDish, stage]);
  const seed =
    queue.find((each) => each.dish === chosen?.dish && each.seed === chosen.seed) ??
    queue.find(({ reviewed }) => !reviewed) ??
    queue[0];
  const position = seed ? queue.indexOf(seed) : -1;
  const dish =
    review.dishes.find(({ name }) => name === (seed?.dish ?? onlyDish)) ?? review.dishes[0]!;
  const added = dish.seeds.filter(({ model }) => !model).map(({ seed, x, y }) => [seed, x, y]);
  const answer = useAnswer(
    async () => ({ ...(await call("film", { dish: dish.name })), dish: dish.name }),
    [dish.name, added.join()],
  );
  const film = answer.value?.dish === dish.name ? answer.value : undefined;
  useLayoutEffect(() => {
    setChosen(seed);
    if (film) setLook(eventLook(film, seed?.outcomes?.[stage]));
  }, [seed?.seed, film, stage]);

  // A pointer that merely rests on the strip must not hold the close-up against the keys.
  useLayoutEffect(() => setPointedLook(undefined), [look, seed?.seed]);

  const correct = (verdict: Verdict): void =>
    void act(() => work.correct(dish.name, seed!.seed, stage, verdict));
  const add = (place: Point): void =>
    void act(async () => setChosen({ dish: dish.name, seed: await work.add(dish.name, place) }));
  const step = (by: number): void => setChosen(queue[position + by] ?? seed);
  useShortcuts({ arrowdown: () => step(1), arrowup: () => step(-1) });

  const checked = queue.filter(({ reviewed }) => reviewed).length;
  const shownLook = Math.min(look, (film?.looks.length ?? 1) - 1);
  return (
    <div class="panes">
      <aside class="left">
        <section>
          <h3>Seeds, least certain first</h3>
          {review.dishes.length > 1 && (
            <select
              aria-label="Dish"
              value={onlyDish}
              onChange={({ currentTarget }) => {
                setOnlyDish(currentTarget.value);
                currentTarget.blur();
              }}
            >
              <option value="">All dishes</option>
              {review.dishes.map(({ name }) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </select>
          )}
          {review.stageNames.length > 1 && (
            <Choices
              label="Stage"
              options={review.stageNames.map((name, at) => [at, name])}
              value={stage}
              onChoose={setStage}
            />
          )}
          <p class="soft small">
            {checked} of {queue.length.toLocaleString("en")} checked
          </p>
        </section>
        <LongList items={queue} rowHeight={48} focus={position}>
          {(each) => (
            <button
              key={`${each.dish} ${each.seed}`}
              class="item seed"
              aria-pressed={each === seed}
              onClick={() => setChosen(each)}
            >
              <i
                class="swatch round"
                style={{ background: colorAt(each.outcomes?.[stage], Number.MAX_VALUE) }}
              />
              <span>
                <span class="name">
                  {review.dishes.length > 1 ? `${each.dish}, seed` : "Seed"} {each.seed}
                </span>
                <small>{outcomeText(each.outcomes?.[stage])}</small>
              </span>
              {each.reviewed ? (
                <small class="good" title="Checked">
                  <Icon name="check" />
                </small>
              ) : (
                <small title="How well the model's scores agree with this outcome">
                  {Math.floor(100 * certaintyOf(each, stage))}%
                </small>
              )}
            </button>
          )}
        </LongList>
      </aside>
      <section class="column">
        {film ? (
          <>
            <Player
              film={film}
              seeds={dish.seeds}
              stage={stage}
              current={seed?.seed ?? 0}
              look={shownLook}
              onLook={setLook}
              onSeed={(number) => setChosen({ dish: dish.name, seed: number })}
              onAdd={add}
            >
              {seed && <CloseUp film={film} seed={seed.seed} look={pointedLook ?? shownLook} />}
            </Player>
            {seed && (
              <Strip
                film={film}
                seed={seed}
                stage={stage}
                look={shownLook}
                onLook={setLook}
                onPoint={setPointedLook}
                onVerdict={correct}
                onConfirm={() => {
                  void act(() => work.confirm(dish.name, seed.seed, stage, film));
                  step(1);
                }}
              />
            )}
          </>
        ) : (
          <Pending answer={answer} />
        )}
      </section>
      <Statistics
        stage={stage}
        version={review}
        warnings={warnings}
        lessons={review.lessons.filter((photo) => !isDone(photo))}
      />
    </div>
  );
}

function TimeLapse({ scoring }: { scoring: Scoring }): VNode {
  const work = useAnswer(async () => new ReviewWork(await call("review", {})), [scoring]);
  if (!work.value)
    return (
      <div class="page">
        <Pending answer={work} />
      </div>
    );
  return <Reviewer work={work.value} warnings={scoring.warnings} />;
}

export function ReviewScreen(): VNode {
  return (
    <Scored>
      {(scoring) =>
        scoring.kind === "time-lapse" ? (
          <TimeLapse scoring={scoring} />
        ) : (
          <Empty
            title={scoring.kind === "survey" ? "The plants are counted" : "The seeds are counted"}
            text="These photos are no time-lapse, so there are no seeds to follow. If counts look wrong, correct the model's proposals in Label and train again."
          >
            <a class="button primary" href={linkTo("report")}>
              Go on to Report
            </a>
            <a class="button" href={linkTo("photos", "design")}>
              Change the settings
            </a>
          </Empty>
        )
      }
    </Scored>
  );
}
