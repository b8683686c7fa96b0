// Sorts the edits of one file by what their types can affect, so that the compiler can check many at once.
import type { Node } from 'oxc-parser';
import { isFunction, scriptOf, walk } from '../nodes.ts';

export interface Span {
  start: number;
  end: number;
}

export interface EditGroup<Edit> {
  /** In the order of the text. Each lies in a function that holds none of the others. */
  edits: Edit[];
  /** No other file can see any of them. */
  isLocal: boolean;
}

export function groupEdits<Edit extends Span>(
  path: string,
  text: string,
  edits: readonly Edit[],
): EditGroup<Edit>[] {
  const [functions, typed]: [Span[], Span[]] = [[], []];
  const script = scriptOf(path, text);
  if (script) {
    walk(script.program, (node) => {
      if (isFunction(node)) functions.push(node);
      typed.push(...partWithDeclaredType(node));
    });
  }
  const groups: (EditGroup<Edit> & { scopes: Span[] })[] = [];
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    const scope = functions.findLast((one) => holds(one, edit)) ?? { start: 0, end: text.length };
    const isLocal = typed.some((one) => holds(one, edit));
    const isApart = (other: Span): boolean => !holds(other, scope) && !holds(scope, other);
    let group = groups.find((one) => one.isLocal === isLocal && one.scopes.every(isApart));
    if (!group) groups.push((group = { edits: [], isLocal, scopes: [] }));
    group.edits.push(edit);
    group.scopes.push(scope);
  }
  return groups;
}

/** The body of a function that declares its return type, or the value of a variable that declares its type. */
function partWithDeclaredType(node: Node): Span[] {
  if (node.type === 'VariableDeclarator') return node.id.typeAnnotation && node.init ? [node.init] : [];
  return isFunction(node) && 'returnType' in node && node.returnType && 'body' in node && node.body
    ? [node.body]
    : [];
}

function holds(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
