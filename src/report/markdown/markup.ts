// Builds Markdown in which a user's text always shows as plain text.
import { clipReason } from '../../model/reason.ts';
import { counted, safeLine } from '../words.ts';

/** The most that GitHub takes in a comment or an issue. */
export const MAX_MARKDOWN_LENGTH = 65_536;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '|': '&#124;' };

/**
 * The places where GitHub would make a mention, a reference, an emoji or a link. GitHub finds those
 * after rendering the Markdown, so escaping does not help, but an invisible word joiner does.
 */
const LINK_POINTS = /(?<=@)|(?<=#)(?=\d)|(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=GH)(?=-\d)/gi;

/** Users' text as one line of Markdown that shows as that text, in a paragraph or in a table's cell. */
export function plain(text: string): string {
  return safeLine(clipReason(text))
    .trim()
    .split(LINK_POINTS)
    .map((part) =>
      part.replace(/[\\`*_[\]~$#]/g, '\\$&').replace(/[&<>|]/g, (sign) => ENTITIES[sign] ?? sign),
    )
    .join('&#8288;')
    .replace(/^[-+=]|(?<=^\d+)[.)]/, '\\$&');
}

/** A user's text as one line of Markdown, in a fixed-width font. */
export function code(text: string): string {
  const line = safeLine(clipReason(text)).trim();
  if (line === '') return '';
  // Renderers disagree on a pipe in a code span in a table.
  return /[`|]/.test(line) ? `<code>${plain(text)}</code>` : `\`${line}\``;
}

/** Escapes a sentence that may hold a user's text, and shows its words in backticks as code. */
export function prose(text: string): string {
  return clipReason(text)
    .split(/(?<=^|[\s(])`([^`]+)`(?=$|[\s.,;:)])/)
    .map((part, index) => {
      if (index % 2 === 1) return code(part);
      return part.trim() === '' ? part && ' ' : part.replace(/^(\s?)(.*?)(\s?)$/s, spaced);
    })
    .join('')
    .trim();
}

/** Lines of users' text in a fence that none of them can close. */
export function fenced(lines: readonly string[], language = ''): string {
  const shown = lines.map((line) => safeLine(clipReason(line)));
  const longest = (shown.join('\n').match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return [fence + language, ...shown, fence].join('\n');
}

/** Cells are Markdown. Rows past `most` are left out, and counted. */
export function table(
  head: readonly string[],
  rows: readonly (readonly string[])[],
  most = Infinity,
): string {
  if (rows.length === 0) return '';
  const lines = [head, head.map(() => '---'), ...rows.slice(0, most)].map((row) => `| ${row.join(' | ')} |`);
  return blocks([lines.join('\n'), leftOut(rows.length - most, 'row')]);
}

export function leftOut(count: number, noun: string): string {
  return count > 0 ? `_${counted(count, `more ${noun}`)} left out; \`--json\` lists all._` : '';
}

/** `summary` must be Redproof's own words, since Markdown's escapes do not work there. */
export function folded(summary: string, body: string): string {
  return body === '' ? '' : `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

/** Joins blocks of Markdown, and drops the empty ones. */
export function blocks(parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/**
 * Shortens a report until it fits in a comment. `render` gets the most items that each list may
 * have.
 */
export function fitted(render: (most: number) => string, room = MAX_MARKDOWN_LENGTH): string {
  // The line feed at the end counts too.
  for (let most = 512; most > 0; most = Math.floor(most * 0.75)) {
    const report = render(most);
    if (Buffer.byteLength(report) < room) return report;
  }
  return render(0);
}

/** A command line that a POSIX shell reads back as these words. */
export function shellLine(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`))
    .join(' ');
}

function spaced(_all: string, before: string, text: string, after: string): string {
  return `${before && ' '}${plain(text)}${after && ' '}`;
}
