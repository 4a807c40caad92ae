import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { sum } from "../../../lists/numbers.js";
import { counted } from "../../../report/format.js";
import { Choices } from "../parts/controls.js";
import { Empty } from "../parts/feedback.js";
import { Icon } from "../parts/icon.js";
import { LongList } from "../parts/long-list.js";
import { Thumbnail } from "../parts/thumbnail.js";
import { linkTo } from "../route.js";
import { pictureAddress } from "../server.js";
import { doneCount, isDone, photos, progress, project } from "../store.js";
import { baseName } from "../wording.js";

export const THUMBNAIL_SIDE = 256;

const FILTERS: Record<string, (photo: string) => boolean> = {
  All: () => true,
  Unlabelled: (photo) => !progress.value.has(photo),
  Unfinished: (photo) => progress.value.get(photo)?.done === false,
  Done: isDone,
};

function PhotoCard({ photo }: { photo: string }): VNode {
  const labels = progress.value.get(photo);
  const boxes = counted(sum(Object.values(labels?.counts ?? {})), "box", "boxes");
  return (
    <a class="photo-card" href={linkTo("label", photo)} title={photo}>
      <Thumbnail address={pictureAddress(photo, THUMBNAIL_SIDE)} />
      {labels?.done && (
        <span class="badge solid">
          <Icon name="check" /> {boxes}
        </span>
      )}
      {labels?.done === false && <span class="badge warning">Unfinished</span>}
      <span class="name">{baseName(photo)}</span>
    </a>
  );
}

export function Gallery(): VNode {
  const { series } = project.value;
  const [chosen, setChosen] = useState<string>();
  const [filter, setFilter] = useState("All");
  const [search, setSearch] = useState("");
  const everything = { name: undefined, photos: photos.value };
  const group = series.find(({ name }) => name === chosen) ?? everything;
  const shown = useMemo(
    () =>
      group.photos.filter(
        (photo) => FILTERS[filter]!(photo) && photo.toLowerCase().includes(search.toLowerCase()),
      ),
    [group.photos, filter, search, progress.value],
  );
  return (
    <div class="panes">
      <aside class="left">
        <h3>{counted(series.length, "series", "series")}</h3>
        <p class="soft small">The photos of one dish or plot, by folder or name.</p>
        <LongList items={[everything, ...series]} rowHeight={34}>
          {({ name, photos: own }) => (
            <button
              key={name}
              class="item"
              title={name}
              aria-pressed={name === group.name}
              onClick={() => setChosen(name)}
            >
              <span class="name">{name ?? "All photos"}</span>
              <small>{own.length.toLocaleString("en")}</small>
            </button>
          )}
        </LongList>
      </aside>
      <section class="column">
        <div class="toolbar plain">
          <Choices
            label="Show"
            options={Object.keys(FILTERS).map((name) => [name, name])}
            value={filter}
            onChoose={setFilter}
          />
          <input
            type="search"
            placeholder="Find by name"
            aria-label="Find by name"
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
          <span class="soft push">{counted(shown.length, "photo")}</span>
          <a class="button primary" href={linkTo("label")}>
            {doneCount.value > 0 ? "Go on labelling" : "Start labelling"}
          </a>
        </div>
        {shown.length === 0 ? (
          <Empty title="No photos match" text="Choose another series or filter." />
        ) : (
          <LongList
            key={`${group.name} ${filter} ${search}`}
            class="gallery"
            items={shown}
            rowHeight={186}
            columnWidth={168}
          >
            {(photo) => <PhotoCard key={photo} photo={photo} />}
          </LongList>
        )}
      </section>
    </div>
  );
}
