// Gives each function body of a module its own digest, so that an edit reruns only the tests that
// ran that function.
import type { Node } from 'oxc-parser';
import type { Fingerprint } from '../model/record.ts';
import { countBelow } from '../model/sorted.ts';
import { digestOf } from '../project/digests.ts';
import { flattened, functionTree, type FunctionNode } from './functions.ts';
import { loadHazardsOf } from './load-hazards.ts';
import { childrenOf, isPropertyName, pathOf, stringOf, TYPE_KEYS, type Script } from './nodes.ts';
import { childKeys, childrenAt, parse } from './parse.ts';
import { declaresOnlyTypes, RunTimeText } from './run-time-text.ts';

/** Includes the version of Node, because that decides whether a regular expression compiles. */
export const FINGERPRINT_VERSION = `3 ${process.version}`;

const PRAGMA = /@(?:jsx\w*|flow|noflow)[^\n*]*|@\w+-environment[^\n*]*|sourceMappingURL=.*/g;
/** Calls that a transform hoists or expands, wherever they stand. */
const HOISTED = /\.(?:mock|unmock|hoisted|glob|enableAutomock|disableAutomock|deepUnmock)$/;
const NAMES_MODULE = /^require(?:\.resolve)?$|\.(?:(?:do)?(?:un)?mock|(?:import|require)(?:Actual|Mock))$/i;

type Range = Pick<Node, 'start' | 'end'>;

/** Returns undefined for a file that is not a script, is too large or does not parse. */
export function fingerprintOf(file: string, text: string): Fingerprint | undefined {
  const parsed = parse(file, text, { earlyErrors: true });
  if (parsed.kind !== 'parsed') return undefined;
  const { program } = parsed;
  const tree = functionTree(program);
  const { imports, typeImports, marks } = loadTimeEffects({ text, program });
  const atLoad = [imports, marks, text.match(PRAGMA), loadHazardsOf(file, { text, program })];
  // With decorator metadata, types are compiled into values.
  const runTime = marks.includes('Decorator')
    ? undefined
    : new RunTimeText({ text, program }, parsed.comments());
  const digestsOf = (
    { start, end }: Range,
    inner: FunctionNode[],
    more: unknown[] = [],
  ): [string, string] => {
    const whole = withoutBodies(text, start, end, inner);
    const rest = JSON.stringify(more);
    return [digestOf(whole + rest), digestOf((runTime?.of(start, end, inner) ?? whole) + rest)];
  };
  const [outside, outsideAtRunTime] = digestsOf({ start: 0, end: text.length }, tree, [
    ...atLoad,
    program.sourceType,
  ]);
  const endOf = endsIn(text);
  return {
    version: FINGERPRINT_VERSION,
    outside,
    outsideAtRunTime,
    imports: [...new Set([...imports, ...typeImports])].toSorted(),
    functions: flattened(tree).map(({ key, name, body, inner }) => {
      const [digest, atRunTime] = digestsOf(body, inner);
      return { key, name, digest, atRunTime, end: endOf(body.end) };
    }),
  };
}

/** Says where the text after an offset begins: by its line, and by its column too if more code follows on that line. */
function endsIn(text: string): (offset: number) => string {
  const starts = [
    0,
    ...Array.from(
      text.matchAll(/\r\n|[\r\n\u2028\u2029]/g),
      ({ index, 0: lineBreak }) => index + lineBreak.length,
    ),
  ];
  return (offset) => {
    const line = countBelow(starts, offset + 1) - 1;
    const isFollowed = /[^\s;,)\]}]/.test(text.slice(offset, starts[line + 1]));
    return isFollowed ? `${line}:${offset - (starts[line] ?? 0)}` : String(line);
  };
}

export function withoutBodies(
  text: string,
  start: number,
  end: number,
  functions: readonly FunctionNode[],
): string {
  let [kept, at] = ['', start];
  for (const { body } of functions.toSorted((a, b) => a.body.start - b.body.start)) {
    kept += `${text.slice(at, body.start)}\0`;
    at = body.end;
  }
  return kept + text.slice(at, end);
}

/**
 * Finds the imports and other syntax that can change how a module loads, even from inside a
 * function that never runs.
 */
function loadTimeEffects({ text, program }: Script): Record<'imports' | 'typeImports' | 'marks', string[]> {
  const [imports, marks, bindings, used] = [
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
    new Set<string>(),
  ];
  const [typeImports, typeNames]: [string[], string[]] = [[], []];
  const addImport = (source: Node | null | undefined): void => {
    const specifier = stringOf(source);
    if (specifier !== undefined) imports.add(specifier);
  };
  const visit = (node: Node, parent?: Node): void => {
    if (declaresOnlyTypes(node)) {
      const declaration = ('declaration' in node && node.declaration) || node;
      typeImports.push(...('source' in node ? [stringOf(node.source) ?? []].flat() : []));
      typeNames.push(...[declaration, ...childrenAt(node, 'specifiers')].flatMap(declaredName));
      return;
    }
    if ('source' in node) addImport(node.source);
    if (node.type === 'TSExternalModuleReference') addImport(node.expression);
    if (node.type === 'ImportDeclaration') {
      for (const { local } of node.specifiers) bindings.add(local.name);
      return;
    }
    if (node.type === 'CallExpression') {
      const { callee } = node;
      const called = text.slice(callee.start, callee.end).replaceAll(/\s/g, '');
      if (NAMES_MODULE.test(called)) addImport(node.arguments[0]);
      if (HOISTED.test(called)) marks.add(text.slice(node.start, node.end));
    }
    if (node.type === 'ImportExpression') marks.add(text.slice(node.start, node.end));
    // JSX and decorators bring imports with them. The others tell Node a module's format and its exports.
    if (/^(?:JSXElement|JSXFragment|Decorator|MetaProperty)$/.test(node.type)) marks.add(node.type);
    if (node.type === 'AssignmentExpression' && pathOf(node.left).includes('exports'))
      marks.add(pathOf(node.left).join('.'));
    if ((node.type === 'Identifier' || node.type === 'JSXIdentifier') && !isPropertyName(node, parent))
      used.add(node.name);
    for (const child of valueChildren(node)) visit(child, node);
  };
  for (const statement of childrenOf(program)) visit(statement, program);
  // TypeScript drops an import that nothing uses as a value, and its side effects with it.
  const kept = [...bindings].filter((name) => used.has(name)).map((name) => `uses ${name}`);
  // An export of a name is dropped if that name is a type.
  const types = typeNames.filter((name) => used.has(name)).map((name) => `type ${name}`);
  return { imports: [...imports].toSorted(), typeImports, marks: [...marks, ...kept, ...types].toSorted() };
}

function declaredName(node: Node | null): string[] {
  const [id] = node ? [...childrenAt(node, 'id'), ...childrenAt(node, 'local')].filter(Boolean) : [];
  return id?.type === 'Identifier' ? [id.name] : [];
}

function valueChildren(node: Node): Node[] {
  return childKeys(node)
    .filter((key) => !TYPE_KEYS.has(key))
    .flatMap((key) => childrenAt(node, key).filter((child) => child !== null));
}
