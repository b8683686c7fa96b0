import type { Node } from 'oxc-parser';
import { Lines } from '../project/lines.ts';
import { walk, type Script } from './nodes.ts';

/** The call that declares a test. The rows of a table, and the turns of a loop, share one. */
export interface TestSpan {
  node: Node;
  firstLine: number;
  /** Where its own arguments begin. A table of rows stands before that. */
  titleLine: number;
  lastLine: number;
}

/** The calls that declare the tests that a runner reported at these lines. */
export function testSpans({ text, program }: Script, testLines: Iterable<number>): Map<number, TestSpan> {
  const lines = new Lines(text);
  const wanted = new Set(testLines);
  const spans = new Map<number, TestSpan>();
  walk(program, (node) => {
    if (node.type !== 'CallExpression') return;
    const firstLine = lines.at(node.start).line;
    const titleLine = lines.at(node.arguments[0]?.start ?? node.end).line;
    for (let line = firstLine; line <= titleLine; line++) {
      if (wanted.has(line) && !spans.has(line))
        spans.set(line, { node, firstLine, titleLine, lastLine: lines.at(node.end).line });
    }
  });
  return spans;
}
