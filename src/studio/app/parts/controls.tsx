import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { act } from "../store.js";
import { Icon, type IconName } from "./icon.js";

export function IconButton(props: {
  icon: IconName;
  label: string;
  disabled?: boolean;
  onClick: () => void;
}): VNode {
  const { icon, label, ...rest } = props;
  return (
    <button class="quiet square" title={label} aria-label={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

/** A button that waits for the server, and cannot be pressed again meanwhile. */
export function ActionButton(props: {
  class?: string;
  disabled?: boolean;
  action: () => Promise<unknown>;
  children: ComponentChildren;
}): VNode {
  const [isBusy, setBusy] = useState(false);
  const press = (): void => {
    setBusy(true);
    void act(props.action).then(() => setBusy(false));
  };
  return (
    <button class={props.class} disabled={props.disabled || isBusy} onClick={press}>
      {props.children}
    </button>
  );
}

export function FileButton(props: {
  class?: string;
  /** Endings of file names, or `folder`. */
  accept: string;
  multiple?: boolean;
  onFiles: (files: File[]) => Promise<unknown>;
  children: ComponentChildren;
}): VNode {
  const input = useRef<HTMLInputElement>(null);
  const choose = (): void => {
    input.current!.webkitdirectory = props.accept === "folder";
    input.current!.click();
  };
  const take = (): void => {
    const files = Array.from(input.current!.files ?? []);
    input.current!.value = "";
    if (files.length > 0) void act(() => props.onFiles(files));
  };
  const accept = props.accept === "folder" ? undefined : props.accept;
  return (
    <>
      <button class={props.class} onClick={choose}>
        {props.children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        accept={accept}
        multiple={props.multiple}
        onChange={take}
      />
    </>
  );
}

export function Choices<Value>(props: {
  label: string;
  options: (readonly [value: Value, text: string, hint?: string])[];
  value: Value;
  onChoose: (value: Value) => void;
}): VNode {
  return (
    <div class="choices" role="group" aria-label={props.label}>
      {props.options.map(([value, text, hint]) => (
        <button
          key={text}
          title={hint}
          aria-pressed={value === props.value}
          onClick={() => props.onChoose(value)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}
