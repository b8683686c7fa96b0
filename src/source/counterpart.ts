// Carries an edit from an old text of a script to a new one that has been reformatted, has other
// variable names, or has the code elsewhere.
import MagicString from 'magic-string';
import type { Node } from 'oxc-parser';
import { flattened, functionTree } from './functions.ts';
import { differingPart } from './line-changes.ts';
import {
  boundNames,
  isFunction,
  isPropertyName,
  scriptOf,
  TYPE_KEYS,
  unwrapped,
  walk,
  type Script,
} from './nodes.ts';
import { childKeys, childrenAt } from './parse.ts';

export interface CarriedEdit {
  start: number;
  end: number;
  text: string;
}

/** A piece of code without its layout, types and variable names. */
interface Shape {
  key: string;
  /** Its nodes, parents first. */
  nodes: Node[];
  /** Its variables, in the order of their first use. */
  variables: string[];
}

/** The members of a node, beside its children, that make no difference to its shape. */
const LAYOUT = new Set(['start', 'end', 'raw', 'shorthand', 'name', 'range']);

/**
 * Finds the code that `mutated` changes in `old` again in `present`, and gives the same change there. The
 * widest piece of code around the change that `present` holds exactly once decides where. Undefined if none does.
 * If `present` is another file, `otherBefore` is that file as it was at the time of `old`.
 */
export function carryEdit(
  file: string,
  old: string,
  mutated: string,
  present: Script,
  otherBefore?: Script,
): CarriedEdit | undefined {
  const [before, after] = [scriptOf(file, old), scriptOf(file, mutated)];
  if (!before || !after) return undefined;
  const change = differingPart(old, mutated);
  const around = nodesAround(before.program, change);
  const changed = around.at(-1);
  for (const outer of changed ? around : []) {
    const match = counterpartOf(outer, before, present, otherBefore ?? before);
    const target = match?.now.nodes[match.earlier.nodes.indexOf(changed as Node)];
    if (!match || !target || !changed) continue;
    const names = new Map([
      ...parameterNames(changed, before, target, present),
      ...match.earlier.variables.map((name, at) => [name, match.now.variables[at] ?? name] as const),
    ]);
    const range = { start: changed.start, end: changed.end + mutated.length - old.length };
    return { start: target.start, end: target.end, text: withNames(after, range, names) };
  }
  return undefined;
}

/** The statements and expressions that hold a range, the outermost first. */
function nodesAround(program: Node, { start, end }: { start: number; end: number }): Node[] {
  const around: Node[] = [];
  const holds = (node: Node): boolean => node.start <= start && end <= node.end;
  for (let node = codeIn(program).find(holds); node; node = codeIn(node).find(holds)) around.push(node);
  // A name or a piece of a template cannot be replaced by itself.
  while (/^(?:(?:JSX|Private)?Identifier|TemplateElement)$/.test(around.at(-1)?.type ?? '')) around.pop();
  return around;
}

/** A node's children without types and parentheses. */
function codeIn(node: Node): Node[] {
  const keys = childKeys(node).filter((key) => !TYPE_KEYS.has(key));
  return keys.flatMap((key) => childrenAt(node, key).flatMap((child) => (child ? [unwrapped(child)] : [])));
}

function shapeOf(root: Node): Shape {
  const [nodes, variables] = [[] as Node[], [] as string[]];
  const describe = (node: Node, parent?: Node, isKey = false): unknown => {
    nodes.push(node);
    const values = Object.entries(node).filter(
      ([name, value]) =>
        !LAYOUT.has(name) && (Object(value) !== value || name === 'regex' || node.type === 'TemplateElement'),
    );
    const name = 'name' in node && typeof node.name === 'string' ? node.name : undefined;
    const isVariable = node.type === 'Identifier' && !isKey && !isPropertyName(node, parent);
    if (isVariable && !variables.includes(node.name)) variables.push(node.name);
    const children = codeIn(node).map((child, at) =>
      describe(child, node, at === 0 && node.type === 'Property' && node.shorthand),
    );
    return [
      values.map(([, value]): unknown => (typeof value === 'bigint' ? `${value}n` : value)),
      isVariable ? variables.indexOf(node.name) : name,
      children,
    ];
  };
  return { key: JSON.stringify(describe(root)), nodes, variables };
}

/** Of several pieces with the same shape, one in a function of the same name wins, and then the one with most names in common. */
function counterpartOf(
  node: Node,
  before: Script,
  present: Script,
  presentBefore: Script,
): { earlier: Shape; now: Shape } | undefined {
  const earlier = shapeOf(node);
  const name = functionNameAt(before, node);
  const alikeIn = (script: Script): { now: Shape; score: number }[] => {
    const alike: ReturnType<typeof alikeIn> = [];
    walk(script.program, (candidate) => {
      const now = candidate !== node && candidate.type === node.type ? shapeOf(candidate) : undefined;
      if (now?.key !== earlier.key) return;
      const common = now.variables.filter((variable, at) => variable === earlier.variables[at]).length;
      const isInSameFunction = functionNameAt(script, candidate) === name;
      // A lone expression is too little to follow into another function.
      if (isInSameFunction || /Statement$|Declaration$/.test(node.type) || isFunction(node))
        alike.push({ now, score: (isInSameFunction ? 1_000 : 0) + common });
    });
    return alike;
  };
  const found = alikeIn(present);
  // Pieces that stood beside the old one are other code of the same shape.
  if (found.length <= alikeIn(presentBefore).length) return undefined;
  const [best, second] = found.toSorted((a, b) => b.score - a.score);
  return best && best.score !== second?.score ? { earlier, now: best.now } : undefined;
}

function functionsAround({ program }: Script, { start, end }: Node): ReturnType<typeof flattened> {
  return flattened(functionTree(program)).filter(({ node }) => node.start <= start && end <= node.end);
}

function functionNameAt(script: Script, node: Node): string {
  return functionsAround(script, node).findLast(({ name }) => name !== '')?.name ?? '';
}

/** Pairs the parameters of the functions around two nodes by position, since an edit may use one that its code does not. */
function parameterNames(old: Node, before: Script, now: Node, present: Script): [string, string][] {
  const [earlier = [], since = []] = [functionsAround(before, old), functionsAround(present, now)].map(
    (functions) =>
      functions.flatMap(({ node }) =>
        childrenAt(node, 'params').flatMap((one) => (one ? boundNames(one) : [])),
      ),
  );
  return earlier.length === since.length ? earlier.map((name, at) => [name, since[at] ?? name]) : [];
}

/** The text of a range of a script, with its variables renamed. */
function withNames(
  { text, program }: Script,
  { start, end }: { start: number; end: number },
  names: ReadonlyMap<string, string>,
): string {
  const renamed = new MagicString(text);
  walk(program, (node, parent) => {
    const name =
      node.type === 'Identifier' && start <= node.start && node.end <= end ? names.get(node.name) : undefined;
    if (
      node.type !== 'Identifier' ||
      name === undefined ||
      name === node.name ||
      isPropertyName(node, parent)
    )
      return;
    const isShorthand = parent?.type === 'Property' && parent.shorthand;
    renamed.overwrite(
      node.start,
      node.start + node.name.length,
      isShorthand ? `${node.name}: ${name}` : name,
    );
  });
  return renamed.slice(start, end);
}
