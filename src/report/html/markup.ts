// The building blocks of the HTML report, which escape every text that they are given.
import { markupText } from '../formats/renderers/junit.ts';
import { counted } from '../words.ts';

/** Markup that is safe to put in a page. Any other text is escaped on its way in. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];
export type Tone = 'good' | 'bad' | 'warn' | 'dim';

export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.map((part, at) => part + markupOf(values[at])).join(''));
}

/** A sentence whose words in backticks are shown as code. */
export function prose(text = ''): Content {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? html`<code>${part}</code>` : part));
}

export function badge(tone: Tone, text: string): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

/** A stacked bar, with a legend unless it is small. */
export function bar(
  parts: readonly (readonly [label: string, count: number, tone: Tone])[],
  small = false,
): Html {
  const present = parts.filter(([, count]) => count > 0);
  const words = present.map(([label, count]) => counted(count, label, label));
  const segments = present.map(([, count, tone]) => html`<i class="${tone}" style="flex-grow:${count}"></i>`);
  const legend = present.map(([, , tone], at) => html`<span><i class="${tone}"></i>${words[at]}</span>`);
  return html`<div class="bar${small && ' small'}" role="img" aria-label="${words.join(', ')}">
      ${segments}
    </div>
    ${!small && html`<p class="legend">${legend}</p>`}`;
}

export function table(head: readonly string[], rows: readonly (readonly Content[])[]): Content {
  const cells = rows.map(
    (row) =>
      html`<tr>
        ${row.map((cell) => html`<td>${cell}</td>`)}
      </tr>`,
  );
  return (
    rows.length > 0 &&
    html`<div class="scroll">
      <table>
        <thead>
          <tr>
            ${head.map((name) => html`<th>${name}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${cells}
        </tbody>
      </table>
    </div>`
  );
}

export function diff(removed: readonly string[], added: readonly string[]): Html {
  const lines = (sign: string, tone: Tone, list: readonly string[]): Html[] =>
    list.slice(0, 12).map((line) => html`<span class="${tone}">${sign} ${line.slice(0, 300)}</span>`);
  return html`<pre class="diff">${lines('-', 'bad', removed)}${lines('+', 'good', added)}</pre>`;
}

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (typeof content === 'string' || typeof content === 'number') return markupText(String(content));
  return content ? content.map(markupOf).join('') : '';
}
