import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../../report/format.js";
import type { Sheet } from "../../../workflows/project/sheets.js";
import { type Autosaved, sharedAutosaved } from "../autosave.js";
import { useAnswer } from "../hooks.js";
import { FileButton, IconButton } from "../parts/controls.js";
import { Notice, Pending } from "../parts/feedback.js";
import { call, upload } from "../server.js";
import { state } from "../store.js";
import { SettingsForm } from "./settings.js";
import { SheetEditor } from "./sheet-editor.js";

const openDesign = sharedAutosaved<Sheet>({
  read: () => call("design", {}),
  save: (sheet) => call("saveDesign", sheet),
});

function DesignSheet({ saved }: { saved: Autosaved<Sheet> }): VNode {
  const sheet = saved.current.value;
  const [earlier, setEarlier] = useState<Sheet[]>([]);
  const change = (next: Sheet): void => {
    setEarlier([...earlier.slice(-200), sheet]);
    saved.set(next);
  };
  const undo = (): void => {
    saved.set(earlier.at(-1)!);
    setEarlier(earlier.slice(0, -1));
  };
  const verdict = useAnswer(
    () => call("judgeDesign", {}),
    [saved.stored.value.revision, state.value.inputs.basis],
  );
  const { notes = [], missing = [], fault = verdict.failure } = verdict.value ?? {};
  const addMissing = (
    <button
      disabled={!verdict.isCurrent}
      onClick={() => change({ ...sheet, rows: [...sheet.rows, ...missing.map((name) => [name])] })}
    >
      Add {counted(missing.length, "dish", "dishes")} to the sheet
    </button>
  );
  return (
    <section class="card">
      <div class="row">
        <h2>Design sheet</h2>
        <span class="push" />
        <IconButton icon="undo" label="Undo" disabled={earlier.length === 0} onClick={undo} />
        <FileButton
          accept=".csv,.tsv,.txt,.xlsx"
          onFiles={async ([file]) => change(await upload<Sheet>("sheet", file!))}
        >
          Import CSV or Excel
        </FileButton>
      </div>
      <p class="soft">
        A row for each dish and a column for each factor, such as salt or cultivar. You can paste
        from a spreadsheet. A column “area”, in m² a photo, makes it a weed survey.
      </p>
      <SheetEditor sheet={sheet} onChange={change} />
      {sheet.rows.length === 0 ? (
        <Notice text="Without a sheet, each dish is a treatment of its own.">
          {missing.length > 0 && addMissing}
        </Notice>
      ) : fault ? (
        <Notice tone="warning" text={fault}>
          {missing.length > 0 && addMissing}
        </Notice>
      ) : (
        notes.length > 0 && <Notice tone="good" text={notes.join(" ")} />
      )}
    </section>
  );
}

export function DesignPage(): VNode {
  const design = useAnswer(openDesign, []);
  return (
    <div class="page">
      {design.value ? <DesignSheet saved={design.value} /> : <Pending answer={design} />}
      <section class="card">
        <h2>Settings</h2>
        <SettingsForm />
      </section>
    </div>
  );
}
