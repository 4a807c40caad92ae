import { type Content, Html, html } from "./html.js";

export interface Column<Row> {
  header: Content;
  cell: (row: Row) => Content;
  /** Columns hold numbers, set to the right, unless they are text. */
  text?: boolean;
}

/** A table that scrolls sideways on a phone. */
export function dataTable<Row>(
  rows: readonly Row[],
  columns: readonly (Column<Row> | false | undefined)[],
): Html {
  const shown = columns.filter((column) => !!column);
  const cell = (tag: "th" | "td", { text }: Column<Row>, content: Content): Content => [
    new Html(text ? `<${tag}>` : `<${tag} class="number">`),
    content,
    new Html(`</${tag}>`),
  ];
  const line = (row: Row): Html =>
    html`<tr>
      ${shown.map((column) => cell("td", column, column.cell(row)))}
    </tr>`;
  return html`<div class="scroll">
    <table>
      <thead>
        <tr>
          ${shown.map((column) => cell("th", column, column.header))}
        </tr>
      </thead>
      <tbody>
        ${rows.map(line)}
      </tbody>
    </table>
  </div>`;
}

/** A value or a heading, followed in small type by its interval or unit. */
export function detailed(main: Content, detail: Content): Content {
  return detail ? html`${main} <small>${detail}</small>` : main;
}

/** A row of headline figures, as `[label, value]`. */
export function facts(items: readonly (readonly [string, Content])[]): Html {
  const fact = ([label, value]: readonly [string, Content]): Html =>
    html`<div>
      <dt>${label}</dt>
      <dd>${value}</dd>
    </div>`;
  return html`<dl class="facts">${items.map(fact)}</dl>`;
}

export function paragraph(content: Content): Html {
  return html`<p>${content}</p>`;
}

/** Small print under a table or figure. */
export function note(content: Content): Html {
  return html`<p class="note">${content}</p>`;
}

export function warning(content: Content): Html {
  return html`<p class="warning">${content}</p>`;
}

export function bullets(items: readonly Content[]): Content {
  return (
    items.length > 0 &&
    html`<ul>
      ${items.map((item) => html`<li>${item}</li>`)}
    </ul>`
  );
}

/** Closed on a screen until clicked, and open in print. */
export function folded(summary: string, content: Content): Html {
  return html`<details>
    <summary>${summary}</summary>
    ${content}
  </details>`;
}

/** A JPEG held inside the page. `description` is for readers who cannot see it. */
export function photo(jpeg: Uint8Array, description: string, caption?: Content): Html {
  const address = `data:image/jpeg;base64,${jpeg.toBase64()}`;
  return html`<figure>
    <img src="${address}" alt="${description}" />
    ${caption && html`<figcaption>${caption}</figcaption>`}
  </figure>`;
}

/** Photos or figures in as many columns as fit. */
export function gallery(items: readonly Content[], leastWidthPx = 260): Html {
  return html`<div class="gallery" style="--least: ${leastWidthPx}px">${items}</div>`;
}
