// Changes the test and the mutation of a definition in its file, and leaves every other character as it is.
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, findNodeAtLocation, modify, parseTree, type JSONPath, type Node } from 'jsonc-parser';
import { editJsonFile } from './append.ts';
import type { Definition } from './definition.ts';

/** `after` has as many edits as `before`. Throws a `Refusal`. */
export function rewriteDefinition(root: string, file: string, before: Definition, after: Definition): void {
  editJsonFile(root, file, '', (text) => {
    const items = nodeAt(text, ['defects'])?.children ?? [];
    const index = items.findIndex((item) => findNodeAtLocation(item, ['id'])?.value === before.id);
    if (index === -1) throw new Error(`The definition ${before.id} is no longer there.`);
    const isList = nodeAt(text, ['defects', index, 'mutation'])?.type === 'array';
    const values: [path: JSONPath, was: unknown, now: unknown][] = [
      ...(['file', 'name', 'occurrence'] as const).map((key): (typeof values)[number] => [
        ['test', key],
        before.test[key],
        after.test[key],
      ]),
      ...after.mutation.flatMap((edit, at) =>
        (['file', 'old', 'new'] as const).map((key): (typeof values)[number] => [
          ['mutation', ...(isList ? [at] : []), key],
          before.mutation[at]?.[key],
          edit[key],
        ]),
      ),
    ];
    return values
      .filter(([, was, now]) => !isDeepStrictEqual(was, now))
      .reduce(
        (now, [path, , value]) => applyEdits(now, modify(now, ['defects', index, ...path], value, {})),
        text,
      );
  });
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  return tree && findNodeAtLocation(tree, path);
}
