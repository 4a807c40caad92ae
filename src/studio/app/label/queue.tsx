import type { VNode } from "preact";
import type { Suggestion } from "../../../workflows/project/adviser.js";
import { ENOUGH_TO_START } from "../../../workflows/project/targets.js";
import type { Answer } from "../hooks.js";
import { Pending } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";
import { Thumbnail } from "../parts/thumbnail.js";
import { THUMBNAIL_SIDE } from "../photos/gallery.js";
import { goTo, linkTo } from "../route.js";
import { pictureAddress } from "../server.js";
import { doneCount, isDone, modelStamp, photos, progress } from "../store.js";
import { baseName } from "../wording.js";

const REASONS: Record<Suggestion["reason"], string> = {
  varied: "Adds variety",
  unsure: "The model is unsure",
  corrected: "Shows your correction",
};

export function Queue({
  suggestions,
  current,
}: {
  suggestions: Answer<Suggestion[]>;
  current?: string;
}): VNode {
  const target = Math.min(ENOUGH_TO_START, photos.value.length);
  const done = doneCount.value;
  return (
    <aside class="left">
      <section>
        <h3>
          {done < target
            ? `${done} of about ${target} photos done`
            : `${done.toLocaleString("en")} photos done`}
        </h3>
        <progress value={Math.min(1, done / target)} />
        {done > 0 && (
          <a
            class={`button ${done >= target && !modelStamp.value ? "primary" : ""}`}
            href={linkTo("train")}
          >
            {modelStamp.value
              ? "Train again"
              : done < target
                ? "Train early, for proposals"
                : "Train a model"}
          </a>
        )}
      </section>
      <h3>Suggested next</h3>
      <div class="scrolls">
        {!suggestions.value && <Pending answer={suggestions} text="Choosing photos…" />}
        {suggestions.value?.length === 0 && (
          <p class="soft small">No photos are left to suggest.</p>
        )}
        {suggestions.value?.map(({ photo, reason }) => (
          <button
            key={photo}
            class="item suggestion"
            title={photo}
            aria-pressed={photo === current}
            onClick={() => goTo("label", photo)}
          >
            <Thumbnail address={pictureAddress(photo, THUMBNAIL_SIDE)} />
            <span>
              <span class="name">{baseName(photo)}</span>
              {isDone(photo) ? (
                <small class="good">
                  <Icon name="check" /> Done
                </small>
              ) : (
                <small>{progress.value.has(photo) ? "Unfinished" : REASONS[reason]}</small>
              )}
            </span>
          </button>
        ))}
      </div>
    </aside>
  );
}
