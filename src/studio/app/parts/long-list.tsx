import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useSize } from "../hooks.js";

const SPARE_ROWS = 1;

/** A scrolling list or grid that draws only the items in sight. Sizes are in pixels. */
export function LongList<Item>(props: {
  class?: string;
  items: readonly Item[];
  rowHeight: number;
  /** Makes it a grid of columns at least this wide. */
  columnWidth?: number;
  /** The position of an item to keep in sight. */
  focus?: number;
  children: (item: Item) => VNode;
}): VNode {
  const { items, rowHeight, columnWidth = Infinity, focus = -1 } = props;
  const { ref, width, height } = useSize<HTMLDivElement>();
  const [top, setTop] = useState(0);
  const columns = Math.max(1, Math.floor(width / columnWidth));
  const rows = Math.ceil(items.length / columns);
  useLayoutEffect(() => {
    if (focus < 0 || height === 0) return;
    const list = ref.current!;
    const at = Math.floor(focus / columns) * rowHeight;
    list.scrollTop = Math.min(at, Math.max(list.scrollTop, at + rowHeight - height));
  }, [focus, height > 0]);
  const first = Math.max(0, Math.min(rows - 1, Math.floor(top / rowHeight)) - SPARE_ROWS);
  const end = height > 0 ? Math.ceil((top + height) / rowHeight) + SPARE_ROWS : 0;
  const style = {
    height: `${rows * rowHeight}px`,
    paddingTop: `${first * rowHeight}px`,
    gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))`,
    gridAutoRows: `${rowHeight}px`,
  };
  return (
    <div
      ref={ref}
      class={`long-list ${props.class ?? ""}`}
      onScroll={() => setTop(ref.current!.scrollTop)}
    >
      <div style={style}>{items.slice(first * columns, end * columns).map(props.children)}</div>
    </div>
  );
}
