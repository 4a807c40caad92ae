import { version } from "../files/version.js";
import { type Content, Html, html } from "./html.js";
import { STYLE } from "./style.js";

export interface Section {
  title: string;
  body: Content;
}

export interface Page {
  title: string;
  subtitle?: string;
  /** Puts a banner on top which says that nothing on the page was measured. */
  simulated?: boolean;
  /** What was found, a paragraph an item. The first is the headline. */
  finding?: readonly Content[];
  /** Stands between the finding and the first section. */
  lead?: Content;
  sections: readonly (Section | false | undefined)[];
}

const SIMULATED_BANNER = html`<p class="banner">
  <strong>Simulated data.</strong> Nothing on this page was measured on real seeds or plants.
</p>`;

/** One HTML file that needs no script and loads nothing, so that it opens offline and prints. */
export function renderPage({ title, subtitle, simulated, finding, lead, ...page }: Page): string {
  const sections = page.sections.filter((section) => !!section);
  const links = sections.map(({ title }, at) => html`<a href="#section-${at + 1}">${title}</a>`);
  return html`<!doctype html>
    <html lang="en-GB">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta
          http-equiv="Content-Security-Policy"
          content="default-src 'none'; img-src data:; style-src 'unsafe-inline'"
        />
        <title>${title}</title>
        ${new Html(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <main>
          ${simulated && SIMULATED_BANNER}
          <h1>${title}</h1>
          ${subtitle && html`<p class="subtitle">${subtitle}</p>`}
          ${finding && html`<div class="finding">${finding.map((text) => html`<p>${text}</p>`)}</div>`}
          ${lead} ${sections.length > 2 && html`<nav>${links}</nav>`}
          ${sections.map(
            ({ title, body }, at) =>
              html`<section id="section-${at + 1}">
                <h2>${title}</h2>
                ${body}
              </section>`,
          )}
          <footer>Made with Plumule ${version}.</footer>
        </main>
      </body>
    </html>`.markup;
}
