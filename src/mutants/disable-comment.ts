// Says how a disable comment can stand above a line without changing what the code does.
import { Lines } from '../project/lines.ts';
import { walk } from '../source/nodes.ts';
import { programsOf } from './generate.ts';
import type { Source } from './mutant.ts';

export type CommentForm = 'plain' | 'jsx';

/** Undefined for a line that begins inside a string, a template, a comment or JSX text. */
export function commentFormAbove({ file, text }: Source, line: number): CommentForm | undefined {
  const offset = new Lines(text).offsetOf(line, 1);
  const holds = ({ start, end }: { start: number; end: number }): boolean => start < offset && offset < end;
  let form: CommentForm | undefined;
  for (const parsed of programsOf(file, text)) {
    if (parsed.kind !== 'parsed' || parsed.comments().some(holds)) return undefined;
    walk(parsed.program, (node) => {
      if (node.type !== 'Program' && !holds(node)) return false;
      if (node.type === 'JSXElement' || node.type === 'JSXFragment' || node.type === 'JSXText')
        form = /^[ \t]*[<{]/.test(text.slice(offset)) ? 'jsx' : undefined;
      else form = node.type === 'Literal' || node.type.startsWith('Template') ? undefined : 'plain';
      return true;
    });
  }
  return form;
}

export function disableComment(form: CommentForm, operator: string): string {
  const directive = `redproof disable next-line ${operator}`;
  return form === 'jsx' ? `{/* ${directive} */}` : `// ${directive}`;
}
