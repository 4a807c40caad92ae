import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { classColor } from "../../../photos/palette.js";
import type { Region } from "../../../workflows/project/sheets.js";
import { type Autosaved, sharedAutosaved } from "../autosave.js";
import { bitmapOf } from "../canvas/bitmaps.js";
import type { Editable } from "../canvas/box-editor.js";
import { BoxEditorView } from "../canvas/views.js";
import { useAnswer, useShortcuts } from "../hooks.js";
import { IconButton } from "../parts/controls.js";
import { Notice, Pending } from "../parts/feedback.js";
import { LongList } from "../parts/long-list.js";
import { call } from "../server.js";
import { project } from "../store.js";

const COLOR = classColor(2);

const openRegions = sharedAutosaved<Region[]>({
  read: () => call("regions", {}),
  save: (regions) => call("saveRegions", regions),
});

function freeName(series: string, taken: readonly Region[]): string {
  let number = 1;
  while (taken.some(({ name }) => name === `${series}-${number}`)) number++;
  return `${series}-${number}`;
}

function RegionsEditor({ saved, found }: { saved: Autosaved<Region[]>; found: Region[] }): VNode {
  const all = project.value.series;
  const [name, setName] = useState(all[0]!.name);
  const [selected, setSelected] = useState<ReadonlySet<Region>>(new Set());
  const [earlier, setEarlier] = useState<Region[][]>([]);
  const series = all.find((each) => each.name === name) ?? all[0]!;
  const photo = series.photos[0]!;
  const shown = useAnswer(async () => {
    const [{ width, height }, bitmap] = await Promise.all([
      call("labels", { photo }),
      bitmapOf(photo),
    ]);
    return { photo, width, height, bitmap };
  }, [photo]);

  const drawn = saved.current.value;
  const regions = drawn.length > 0 || earlier.length > 0 ? drawn : found;
  const own = useMemo(
    () => regions.filter((each) => each.series === series.name),
    [regions, series],
  );
  const change = (next: Region[], chosen: Region[] = []): void => {
    setEarlier([...earlier, regions]);
    setSelected(new Set(chosen));
    saved.set(next);
  };
  const undo = (): void => {
    if (earlier.length === 0) return;
    saved.set(earlier.at(-1)!);
    setEarlier(earlier.slice(0, -1));
    setSelected(new Set());
  };
  const remove = (gone: ReadonlySet<Region>): void =>
    change(regions.filter((each) => !gone.has(each)));
  const copyToAll = (): void =>
    change(
      all.flatMap((each) =>
        each === series
          ? own
          : own.map((region, at) => ({
              ...region,
              series: each.name,
              name: `${each.name}-${at + 1}`,
            })),
      ),
    );
  const removeSelected = selected.size > 0 ? () => remove(selected) : undefined;
  useShortcuts({ delete: removeSelected, backspace: removeSelected, "ctrl+z": undo });
  const model: Editable<Region> = {
    boxes: own,
    selected,
    showsCaptions: true,
    isLocked: !shown.isCurrent,
    newColor: COLOR,
    lookOf: (region) => ({ color: COLOR, caption: region.name }),
    select: (chosen) => setSelected(new Set(chosen)),
    add(box) {
      const region = { ...box, series: series.name, name: freeName(series.name, regions) };
      change([...regions, region], [region]);
    },
    reshape(changes) {
      const next = regions.map((each) =>
        changes.has(each) ? { ...each, ...changes.get(each) } : each,
      );
      change(
        next,
        next.filter((each, at) => each !== regions[at]),
      );
    },
  };
  const choose = (chosen: string): void => {
    setName(chosen);
    setSelected(new Set());
  };
  return (
    <div class="panes">
      <aside class="left">
        <h3>Series</h3>
        <LongList items={all} rowHeight={34}>
          {(each) => (
            <button
              key={each.name}
              class="item"
              aria-pressed={each === series}
              onClick={() => choose(each.name)}
            >
              <span class="name">{each.name}</span>
              <small>{regions.filter((region) => region.series === each.name).length || ""}</small>
            </button>
          )}
        </LongList>
      </aside>
      {shown.failure ? (
        <div class="page">
          <Pending answer={shown} />
        </div>
      ) : (
        <BoxEditorView shown={shown.value} model={model} />
      )}
      <aside class="right">
        <div class="row">
          <h3>Dishes in these photos</h3>
          <span class="push" />
          <IconButton
            icon="undo"
            label="Undo (Ctrl+Z)"
            disabled={earlier.length === 0}
            onClick={undo}
          />
        </div>
        <p class="soft small">
          Only for photos that show several dishes. Round dishes are found when the photos are
          scored. Where that goes wrong, drag a box around each dish.
        </p>
        {regions === found && own.length > 0 && <Notice text="These were found in the photos." />}
        {own.map((region, at) => (
          <div key={`${series.name} ${at} ${region.name}`} class="row">
            <input
              type="text"
              class="grow"
              aria-label={`Name of dish ${at + 1}`}
              defaultValue={region.name}
              onChange={({ currentTarget: { value } }) =>
                change(
                  regions.with(regions.indexOf(region), {
                    ...region,
                    name: value.trim() || region.name,
                  }),
                )
              }
            />
            <IconButton
              icon="trash"
              label={`Remove ${region.name}`}
              onClick={() => remove(new Set([region]))}
            />
          </div>
        ))}
        {own.length > 0 && all.length > 1 && (
          <button onClick={copyToAll}>Use for every series</button>
        )}
      </aside>
    </div>
  );
}

export function RegionsPage(): VNode {
  const answer = useAnswer(() => Promise.all([openRegions(), call("foundRegions", {})]), []);
  if (!answer.value)
    return (
      <div class="page">
        <Pending answer={answer} />
      </div>
    );
  return <RegionsEditor saved={answer.value[0]} found={answer.value[1]} />;
}
