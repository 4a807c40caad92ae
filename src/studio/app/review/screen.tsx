import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Point } from "../../../boxes/box.js";
import type { Verdict } from "../../../workflows/project/review.js";
import type { CallOutput } from "../../calls/all.js";
import { useAnswer, useShortcuts } from "../hooks.js";
import { Choices } from "../parts/controls.js";
import { Empty, Pending } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";
import { LongList } from "../parts/long-list.js";
import { linkTo } from "../route.js";
import { call } from "../server.js";
import { act, isDone, state } from "../store.js";
import { Player } from "./player.js";
import { Scored } from "./scored.js";
import { colorAt, eventLook, outcomeText, type SeedInDish } from "./seeds.js";
import { Statistics } from "./statistics.js";
import { Strip } from "./strip.js";

type Review = CallOutput<"review">;

function Reviewer({ loaded }: { loaded: Review }): VNode {
  const [review, setReview] = useState(loaded);
  // Read by corrections that wait their turn, which must carry the revision of the one before.
  const latest = useRef({ review, turn: Promise.resolve() });
  const show = (next: Review): void => setReview((latest.current.review = next));
  useLayoutEffect(() => show(loaded), [loaded]);
  const [onlyDish, setOnlyDish] = useState("");
  const [stage, setStage] = useState(0);
  const [chosen, setChosen] = useState<Pick<SeedInDish, "dish" | "seed">>();
  const [look, setLook] = useState(0);

  const queue = useMemo(() => {
    const certainty = ({ model }: SeedInDish): number => model?.[stage]!.confidence ?? 1;
    return review.dishes
      .filter(({ name }) => !onlyDish || name === onlyDish)
      .flatMap(({ name, seeds }) => seeds.map((seed) => ({ ...seed, dish: name })))
      .sort((a, b) => certainty(a) - certainty(b));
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

  const change = (work: () => Promise<CallOutput<"correct">>): void => {
    const apply = async (): Promise<void> => {
      const { seeds, lessons } = await work();
      const before = latest.current.review;
      show({
        ...before,
        lessons,
        dishes: before.dishes.map((each) => (each.name === dish.name ? { ...each, seeds } : each)),
      });
    };
    const done = latest.current.turn.then(apply);
    latest.current.turn = done.catch(() => undefined);
    void act(() => done);
  };
  const correct = (verdict: Verdict): void =>
    change(() => {
      const { seeds } = latest.current.review.dishes.find(({ name }) => name === dish.name)!;
      const { revision = "" } = seeds.find((each) => each.seed === seed!.seed) ?? {};
      return call("correct", { dish: dish.name, seed: seed!.seed, revision, stage, verdict });
    });
  const add = (place: Point): void =>
    change(async () => {
      const changed = await call("addSeed", { dish: dish.name, ...place });
      setTimeout(() => setChosen({ dish: dish.name, seed: changed.seeds.at(-1)!.seed }));
      return changed;
    });
  const step = (by: number): void => setChosen(queue[position + by] ?? seed);
  useShortcuts({ arrowdown: () => step(1), arrowup: () => step(-1) });

  const checked = queue.filter(({ reviewed }) => reviewed).length;
  const shownLook = Math.min(look, (film?.looks.length ?? 1) - 1);
  return (
    <div class="panes">
      <aside class="left">
        <section>
          <h3>Seeds, least certain first</h3>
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
                  {Math.floor(100 * each.model![stage]!.confidence)}%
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
            />
            {seed && (
              <Strip
                film={film}
                seed={seed}
                stage={stage}
                look={shownLook}
                onLook={setLook}
                onVerdict={correct}
                onNext={() => step(1)}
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
        lessons={review.lessons.filter((photo) => !isDone(photo))}
      />
    </div>
  );
}

function TimeLapse(): VNode {
  const review = useAnswer(() => call("review", {}), [state.value.inputs.corrections]);
  return review.value ? (
    <Reviewer loaded={review.value} />
  ) : (
    <div class="page">
      <Pending answer={review} />
    </div>
  );
}

export function ReviewScreen(): VNode {
  return (
    <Scored>
      {({ kind }) =>
        kind === "time-lapse" ? (
          <TimeLapse />
        ) : (
          <Empty
            title={kind === "survey" ? "The plants are counted" : "The seeds are counted"}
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
