import type { ComponentChildren, VNode } from "preact";
import { parseDuration } from "../../../files/durations.js";
import type { ProjectSettings } from "../../../workflows/project/settings.js";
import { sharedAutosaved } from "../autosave.js";
import { useAnswer } from "../hooks.js";
import { Choices } from "../parts/controls.js";
import { Pending } from "../parts/feedback.js";
import { call } from "../server.js";
import { modelStamp } from "../store.js";
import { durationText } from "../wording.js";

const openSettings = sharedAutosaved<ProjectSettings>({
  read: () => call("settings", {}),
  save: (settings) => call("saveSettings", settings),
});

function Field(props: {
  name: string;
  hint: string;
  isGroup?: boolean;
  children: ComponentChildren;
}): VNode {
  const Tag = props.isGroup ? "div" : "label";
  return (
    <Tag class="field">
      <strong>{props.name}</strong>
      {props.children}
      <small>{props.hint}</small>
    </Tag>
  );
}

/** The options of a trial. Each may be left as it is. */
export function SettingsForm(): VNode {
  const answer = useAnswer(
    () => Promise.all([openSettings(), call("trialFacts", {})]),
    [modelStamp.value],
  );
  if (!answer.value) return <Pending answer={answer} />;
  const [saved, { classes, germinated: byName, firstFrames }] = answer.value;
  const settings = saved.current.value;
  const [from, to] = firstFrames;
  const hoursApart = (to - from) * (parseDuration(settings.interval ?? "") ?? 0);
  const spacing =
    hoursApart > 0
      ? `So your first two photos, numbers ${from} and ${to}, are ${durationText(3600 * hoursApart)} apart.`
      : "Leave it blank if the names or the camera give the times.";
  const change = (changes: ProjectSettings): void =>
    saved.set({ ...saved.current.peek(), ...changes });
  const text = (key: "interval" | "sown" | "control", placeholder: string): VNode => (
    <input
      type="text"
      placeholder={placeholder}
      value={settings[key] ?? ""}
      onInput={({ currentTarget: { value } }) =>
        change({ [key]: value.trim() ? value : undefined })
      }
    />
  );
  const count = (key: "seeds" | "dishes"): VNode => (
    <input
      type="number"
      min={1}
      placeholder="From the photos"
      value={settings[key] ?? ""}
      onInput={({ currentTarget: { valueAsNumber } }) =>
        change({ [key]: valueAsNumber || undefined })
      }
    />
  );
  const named = classes.filter((name) => settings.germinated?.includes(name));
  const germinated = named.length > 0 ? named : byName;
  const toggle = (name: string): void =>
    change({ germinated: classes.filter((each) => germinated.includes(each) !== (each === name)) });
  return (
    <div class="fields">
      <Field
        name="Time between frames"
        hint={`From one number in the file names to the next, such as 30m or 2h. ${spacing}`}
      >
        {text("interval", "From the photos")}
      </Field>
      <Field
        name="Time of sowing"
        hint="A date and time, such as 2024-05-01 08:00, or how long before the first photo, such as 2h."
      >
        {text("sown", "At the first photo")}
      </Field>
      <Field isGroup name="Germinated means" hint="Several classes are stages, in this order.">
        <div class="ticks">
          {classes.length === 0 && <span class="soft">Classes are named in the Label step.</span>}
          {classes.map((name) => (
            <label key={name}>
              <input
                type="checkbox"
                checked={germinated.includes(name)}
                onChange={() => toggle(name)}
              />{" "}
              {name}
            </label>
          ))}
        </div>
      </Field>
      <Field name="Control treatment" hint="As written in the design sheet, such as 0 or water.">
        {text("control", "From the design sheet")}
      </Field>
      <Field name="Seeds sown per dish" hint="Needed in soil, unless the design sheet has it.">
        {count("seeds")}
      </Field>
      <Field name="Dishes in each photo" hint="Regions that you draw take precedence.">
        {count("dishes")}
      </Field>
      <Field isGroup name="Report times in" hint="">
        <Choices<ProjectSettings["timeUnit"]>
          label="Report times in"
          options={[
            ["hour", "Hours"],
            ["day", "Days"],
          ]}
          value={settings.timeUnit ?? "hour"}
          onChoose={(timeUnit) => change({ timeUnit })}
        />
      </Field>
      <Field isGroup name="Kind of trial" hint="">
        <div class="ticks">
          <label>
            <input
              type="checkbox"
              checked={settings.oneLook ?? false}
              onChange={() => change({ oneLook: !settings.oneLook || undefined })}
            />{" "}
            Photographed only once
          </label>
          <label>
            <input
              type="checkbox"
              checked={settings.soil ?? false}
              onChange={() => change({ soil: !settings.soil || undefined })}
            />{" "}
            Seeds are hidden in soil
          </label>
        </div>
      </Field>
    </div>
  );
}
