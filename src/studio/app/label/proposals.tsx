import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { counted } from "../../../report/format.js";
import type { CallOutput } from "../../calls/all.js";
import { useAnswer, useShortcuts } from "../hooks.js";
import { Choices } from "../parts/controls.js";
import { Pending } from "../parts/feedback.js";
import { whenSaved } from "../autosave.js";
import { call } from "../server.js";
import { modelStamp } from "../store.js";
import { baseName } from "../wording.js";
import type { PhotoWork } from "./photo-work.js";

type Source = "model" | "frame" | "none";
const chosenSource = signal<Source>();

async function proposalsFrom(source: Source, photo: string): Promise<CallOutput<"carried">> {
  if (source === "none") return { boxes: [] };
  if (source === "model") return { boxes: await call("proposals", { photo }) };
  await whenSaved();
  return call("carried", { photo });
}

export function Proposals({ work }: { work: PhotoWork }): VNode {
  const hasModel = modelStamp.value !== "";
  const source = chosenSource.value ?? (hasModel ? "model" : "frame");
  const { done } = work.saved.current.value;
  const answer = useAnswer(async () => {
    const found = await proposalsFrom(done ? "none" : source, work.photo);
    if (!done && source === (chosenSource.peek() ?? source)) work.offer(found.boxes);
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
  const describe = (): string => {
    if (done) return "None, as this photo is done.";
    if (open.size > 0)
      return `${counted(open.size, "dashed box", "dashed boxes")} from ${from ? baseName(from) : "the model"}, not saved until you accept. Changing one accepts it.`;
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
        onChoose={(each) => (chosenSource.value = each)}
      />
      {answer.isCurrent && !answer.failure ? (
        <p class="soft small">{describe()}</p>
      ) : (
        <Pending answer={answer} text={source === "model" ? "Asking the model…" : "Looking…"} />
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
