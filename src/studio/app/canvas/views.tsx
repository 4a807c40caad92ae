import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Box } from "../../../boxes/box.js";
import { useShortcuts } from "../hooks.js";
import { IconButton } from "../parts/controls.js";
import { BoxEditor, type Editable } from "./box-editor.js";
import { type Shown, Stage } from "./stage.js";

const ZOOM_STEP = 1.4;

/** A stage with its buttons and keys. `onStage` hears of it once, and `shown` may come later. */
export function StageView({
  shown,
  onStage,
}: {
  shown?: Shown;
  onStage: (stage: Stage) => void;
}): VNode {
  const host = useRef<HTMLDivElement>(null);
  const stage = useRef<Stage>(null);
  useLayoutEffect(() => {
    onStage((stage.current = new Stage(host.current!)));
    return () => stage.current!.dispose();
  }, []);
  useLayoutEffect(() => shown && stage.current!.show(shown), [shown]);
  const zoomIn = (): void => stage.current!.zoom(ZOOM_STEP);
  const zoomOut = (): void => stage.current!.zoom(1 / ZOOM_STEP);
  const fit = (): void => stage.current!.fit();
  useShortcuts({ "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": fit });
  return (
    <div class="stage-frame">
      <div ref={host} class="stage" role="application" aria-label="Photo" />
      <div class="zoom">
        <IconButton icon="plus" label="Zoom in (+)" onClick={zoomIn} />
        <IconButton icon="minus" label="Zoom out (−)" onClick={zoomOut} />
        <IconButton icon="fit" label="Fit the photo (0)" onClick={fit} />
      </div>
    </div>
  );
}

export function BoxEditorView<B extends Box>(props: {
  shown?: Shown;
  model: Editable<B>;
  /** Is given the editor, for keys that need the pointer's place. */
  editor?: { current: BoxEditor<B> | null };
}): VNode {
  const own = useRef<BoxEditor<B>>(null);
  const { shown, model, editor = own } = props;
  useLayoutEffect(() => editor.current!.update(model));
  useLayoutEffect(() => editor.current!.cancel(), [shown?.photo]);
  useShortcuts({
    " ": () => (editor.current!.isPanKeyDown = true),
    escape() {
      editor.current!.cancel();
      model.select([]);
    },
  });
  useLayoutEffect(() => {
    const lift = (): void => void (editor.current!.isPanKeyDown = false);
    const listening = new AbortController();
    for (const type of ["keyup", "blur"]) addEventListener(type, lift, listening);
    return () => listening.abort();
  }, []);
  return (
    <StageView shown={shown} onStage={(stage) => (editor.current = new BoxEditor(stage, model))} />
  );
}
