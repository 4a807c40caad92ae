import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { LabeledBox } from "../../../boxes/box.js";
import { classColor } from "../../../photos/palette.js";
import { colorOf } from "../colors.js";
import { ActionButton, IconButton } from "../parts/controls.js";
import { call } from "../server.js";
import { act, classes, project, state } from "../store.js";

const PRESETS = [
  { title: "Seeds on paper or agar", names: ["germinated", "ungerminated"] },
  { title: "Seedlings coming up in soil", names: ["seedling"] },
  { title: "Weeds in a crop", names: ["weed", "crop"] },
];

function saveClasses(value: string[]): Promise<void> {
  return call("saveClasses", { value, revision: state.peek().classes.revision });
}

/** Several names may be typed at once, with commas between. */
function NewClass({ placeholder }: { placeholder: string }): VNode {
  const [text, setText] = useState("");
  const names = text
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
  const add = (event: Event): void => {
    event.preventDefault();
    void act(() => saveClasses([...classes.value, ...names]).then(() => setText("")));
  };
  return (
    <form class="row" onSubmit={add}>
      <input
        type="text"
        class="grow"
        aria-label="New class"
        placeholder={placeholder}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button disabled={names.length === 0}>Add</button>
    </form>
  );
}

export function FirstClasses(): VNode {
  return (
    <div class="empty">
      <h2>What do your photos show?</h2>
      <p>
        You will draw a box around each object and give it a class. Classes can be renamed and added
        later.
      </p>
      <div class="presets">
        {PRESETS.map(({ title, names }) => (
          <ActionButton key={title} action={() => saveClasses(names)}>
            <strong>{title}</strong>
            {names.map((name, id) => (
              <span key={name} class="row">
                <i class="swatch" style={{ background: classColor(id) }} />
                {name}
              </span>
            ))}
          </ActionButton>
        ))}
      </div>
      <NewClass placeholder="Or your own: dormant, radicle, cotyledons" />
    </div>
  );
}

export function ClassList(props: {
  boxes: readonly LabeledBox[];
  current: number;
  onChoose: (classId: number) => void;
}): VNode {
  const [isEditing, setEditing] = useState(false);
  const names = classes.value;
  const rename = (id: number, input: HTMLInputElement): void =>
    void act(() => saveClasses(names.with(id, input.value))).then(
      () => (input.value = classes.peek()[id] ?? ""),
    );
  return (
    <section>
      <div class="row">
        <h3>Classes</h3>
        <span class="push" />
        {!project.value.locked && (
          <IconButton
            icon={isEditing ? "check" : "edit"}
            label={isEditing ? "Finish editing classes" : "Rename or add classes"}
            onClick={() => setEditing(!isEditing)}
          />
        )}
      </div>
      {names.map((name, id) =>
        isEditing ? (
          <div key={id} class="row">
            <i class="swatch" style={{ background: colorOf(id) }} />
            <input
              type="text"
              class="grow"
              aria-label={`Name of class ${id + 1}`}
              defaultValue={name}
              onChange={(event) => rename(id, event.currentTarget)}
            />
            {id === names.length - 1 && (
              <IconButton
                icon="trash"
                label={`Remove ${name}`}
                onClick={() => void act(() => saveClasses(names.slice(0, -1)))}
              />
            )}
          </div>
        ) : (
          <button
            key={id}
            class="item"
            title={name}
            aria-pressed={id === props.current}
            onClick={() => props.onChoose(id)}
          >
            <i class="swatch" style={{ background: colorOf(id) }} />
            <span class="name">{name}</span>
            <small>{props.boxes.filter(({ classId }) => classId === id).length}</small>
            {id < 9 && <kbd>{id + 1}</kbd>}
          </button>
        ),
      )}
      {isEditing && <NewClass placeholder="New class" />}
    </section>
  );
}
