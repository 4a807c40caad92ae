import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Answer<T> {
  /** The last one stays while the next is awaited. */
  value?: T;
  failure?: string;
  /** Whether `value` or `failure` belongs to the present inputs. */
  isCurrent: boolean;
}

/** Asks again whenever one of `inputs` changes. */
export function useAnswer<T>(ask: () => Promise<T>, inputs: unknown[]): Answer<T> {
  const [answer, setAnswer] = useState<{ value?: T; failure?: string; inputs?: unknown[] }>({});
  useLayoutEffect(() => {
    let isWanted = true;
    ask().then(
      (value) => isWanted && setAnswer({ value, inputs }),
      (error: Error) => isWanted && setAnswer({ failure: error.message, inputs }),
    );
    return () => void (isWanted = false);
  }, inputs);
  const isCurrent = answer.inputs?.every((each, at) => each === inputs[at]) ?? false;
  return { value: answer.value, failure: isCurrent ? answer.failure : undefined, isCurrent };
}

export type Shortcuts = Record<string, ((event: KeyboardEvent) => void) | undefined>;

/** Keys are in lower case, as `enter` or `ctrl+z`; ⌘ counts as Ctrl. Fields keep their own keys. */
export function useShortcuts(shortcuts: Shortcuts): void {
  const latest = useRef(shortcuts);
  latest.current = shortcuts;
  useEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const key = event.key.toLowerCase();
      const owners = ["enter", " "].includes(key)
        ? "input, select, dialog, button, a, summary"
        : "input, select, dialog";
      if (event.altKey || (event.target as Element).closest(owners)) return;
      const shortcut = latest.current[event.ctrlKey || event.metaKey ? `ctrl+${key}` : key];
      if (!shortcut) return;
      event.preventDefault();
      shortcut(event);
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}

/** The inner size of the element that is given the `ref`. */
export function useSize<Target extends HTMLElement>(): {
  ref: { current: Target | null };
  width: number;
  height: number;
} {
  const ref = useRef<Target>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current!;
    const observer = new ResizeObserver(() =>
      setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return { ref, ...size };
}
