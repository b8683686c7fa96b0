// Turns changes at offsets into the `old` and `new` texts that a definition stores.
import type { Edit } from './definition.ts';
import { withLf, type Splice } from './source-text.ts';

interface Anchor {
  start: number;
  end: number;
  splices: Splice[];
}

/**
 * A file's text with LF line endings and no byte order mark, which is what the offsets of a
 * `Splice` refer to.
 */
export function plainText(text: string): string {
  return withLf(text.replace(/^\uFEFF/, ''));
}

/**
 * The edits that make these splices, which are in order and do not overlap. Each anchor is grown
 * to whole lines, and then by lines until it matches once. An empty text has no anchor, and gives none.
 */
export function editsOf(file: string, plain: string, splices: readonly Splice[]): Edit[] {
  const anchors: Anchor[] = [];
  for (const splice of plain === '' ? [] : splices) {
    let anchor = grown(plain, splice);
    // Join anchors that touch. The result still matches once, because it contains a text that does.
    for (let last = anchors.at(-1); last && anchor.start <= last.end; last = anchors.at(-1)) {
      anchors.pop();
      anchor = {
        start: Math.min(last.start, anchor.start),
        end: Math.max(last.end, anchor.end),
        splices: [...last.splices, ...anchor.splices],
      };
    }
    anchors.push(anchor);
  }
  return anchors.map(({ start, end, splices: within }) => ({
    file,
    old: plain.slice(start, end),
    new: within
      .map(({ text }, index) => plain.slice(within[index - 1]?.end ?? start, within[index]?.start) + text)
      .concat(plain.slice(within.at(-1)?.end, end))
      .join(''),
  }));
}

function grown(plain: string, splice: Splice): Anchor {
  const lineStart = (offset: number): number => (offset <= 0 ? 0 : plain.lastIndexOf('\n', offset - 1) + 1);
  const lineEnd = (offset: number): number => {
    const feed = plain.indexOf('\n', offset);
    return feed === -1 ? plain.length : feed;
  };
  const wholeLines = splice.end > splice.start && plain[splice.end - 1] === '\n';
  let [start, end] = [lineStart(splice.start), wholeLines ? splice.end : lineEnd(splice.end)];
  // Double the step as the anchor grows. Otherwise a file of identical lines would take quadratic
  // time.
  for (let step = 0; end - start < plain.length; step++) {
    const old = plain.slice(start, end);
    if (/\w/.test(old) && plain.indexOf(old) === plain.lastIndexOf(old)) break;
    for (let lines = 2 ** Math.max(0, (step >> 1) - 2); lines > 0; lines--) {
      if (step % 2 === 0) start = lineStart(start - 1);
      else end = lineEnd(end + 1);
    }
  }
  // Drop the leading indentation where possible, so that the anchor still matches after the code is
  // nested differently.
  const indented = Math.min(splice.start, start + plain.slice(start, end).search(/\S|$/));
  const bare = plain.slice(indented, end);
  const unique = bare !== '' && plain.indexOf(bare) === plain.lastIndexOf(bare);
  return { start: unique ? indented : start, end, splices: [splice] };
}
