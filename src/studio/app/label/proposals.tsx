import { computed, signal } from "@preact/signals";
import type { VNode } from "preact";
import { counted } from "../../../report/format.js";
import type { CallOutput } from "../../calls/all.js";
import { useAnswer, useShortcuts } from "../hooks.js";
import { Choices } from "../parts/controls.js";
import { Notice, Pending } from "../parts/feedback.js";
import { whenSaved } from "../autosave.js";
import { call } from "../server.js";
import { modelStamp } from "../store.js";
import { baseName } from "../wording.js";
import type { PhotoWork } from "./photo-work.js";

type Source = "model" | "frame" | "none";
/** A choice holds until there is another model, which deserves a try. */
const choice = signal<{ source: Source; model: string }>();
const chosenSource = computed((): Source => {
  const model = modelStamp.value;
  return choice.value?.model === model ? choice.value.source : model ? "model" : "frame";
});
/** Beyond this many frames, carried boxes come with a warning. */
const NEAR_FRAMES = 2;

async function proposalsFrom(source: Source, photo: string): Promise<CallOutput<"carried">> {
  if (source === "none") return { boxes: [] };
  if (source === "model") return { boxes: await call("proposals", { photo }) };
  await whenSaved();
  return call("carried", { photo });
}

export function Proposals({ work }: { work: PhotoWork }): VNode {
  const hasModel = modelStamp.value !== "";
  const source = chosenSource.value;
  const { done } = work.saved.current.value;
  const answer = useAnswer(async () => {
    const found = await proposalsFrom(done ? "none" : source, work.photo);
    if (!done && source === chosenSource.peek()) work.offer(found.boxes);
    return found;
  }, [work, source, done, modelStamp.value]);
  const open = work.proposals.value;
  const chosen = [...work.selected.value].filter((box) => open.has(box));
  const accept = (): void => work.accept(chosen.length > 0 ? chosen : open);
  useShortcuts({ a: open.size > 0 ? accept : undefined });
  const options: [Source, string][] = [
    ["model", "Model"],
    ["frame", "Nearest frame"],
    ["none", "Off"],
  ];
  const from = answer.value?.from;
  const framesLater = from?.framesLater ?? 0;
  const describe = (): string => {
    if (done) return "None, as this photo is done.";
    if (open.size > 0)
      return `${counted(open.size, "dashed box", "dashed boxes")} from ${from ? baseName(from.photo) : "the model"}, not saved until you accept. Changing one accepts it.`;
    if (source === "none") return "";
    if (answer.value?.boxes.length) return "None are left.";
    return source === "model"
      ? "The model finds nothing here."
      : "Boxes that you draw are offered in the other frames of this series.";
  };
  return (
    <section>
      <h3>Proposals</h3>
      <Choices
        label="Proposals from"
        options={options.slice(hasModel ? 0 : 1)}
        value={source}
        onChoose={(each) => (choice.value = { source: each, model: modelStamp.value })}
      />
      {answer.isCurrent && !answer.failure ? (
        <p class="soft small">{describe()}</p>
      ) : (
        <Pending answer={answer} text={source === "model" ? "Asking the model…" : "Looking…"} />
      )}
      {open.size > 0 && answer.isCurrent && Math.abs(framesLater) > NEAR_FRAMES && (
        <Notice
          tone="warning"
          text={`That photo is ${Math.abs(framesLater)} frames ${framesLater > 0 ? "later" : "earlier"}. Check each box's class and size.`}
        />
      )}
      {open.size > 0 && (
        <div class="row">
          <button onClick={accept}>
            Accept {chosen.length || "all"} <kbd>A</kbd>
          </button>
          <button onClick={() => work.remove(new Set(chosen.length > 0 ? chosen : open))}>
            Reject {chosen.length || "all"}
          </button>
        </div>
      )}
    </section>
  );
}
