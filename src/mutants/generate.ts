// Finds the mutants of one file's text, and gives each its id.
import type { Node } from 'oxc-parser';
import { digestOf } from '../project/digests.ts';
import { Lines } from '../project/lines.ts';
import { isTypeOnly } from '../source/erased.ts';
import { withoutBodies } from '../source/fingerprint.ts';
import { flattened, functionTree, type FunctionNode } from '../source/functions.ts';
import { pathOf, TYPE_KEYS } from '../source/nodes.ts';
import { childKeys, childrenAt, parse, type Parsed } from '../source/parse.ts';
import { switchSiteOf, leadsStatement } from './switch-sites.ts';
import { commentRule, loggingRule } from './ignoring.ts';
import type { Mutant, Proposal } from './mutant.ts';
import { countOf, OPERATORS, type Operator } from './operators/index.ts';
import type { Edit, NodeInContext } from './operators/operator.ts';

export const COMPONENT = /\.(?:vue|svelte)$/;
const SCRIPT_BLOCK = /<!--[^]*?-->|(<script\b(?:"[^"]*"|'[^']*'|[^>"'])*>)([^]*?)<\/script\s*>/g;
/**
 * Syntax that gets no mutants, because a compiler reads it before the code runs or because it names a
 * module.
 */
const NOT_RUN =
  /^(?:require(?:\.resolve)?|Symbol(?:\.for)?|define(?:Props|Emits|Options|Model|Slots)|withDefaults|\$props)$/;
const NOT_IN_NAMES = /[^\p{ID_Continue}$]+/u;
const NO_VALUES =
  /^(?:Import(?:Declaration|Expression|Attribute)|Export(?:AllDeclaration|Specifier)|TSEnumDeclaration|TSImportEqualsDeclaration)$/;

/**
 * The code from which a mutant's id is derived: a function without its inner functions, a top-level
 * statement, or a decorator.
 */
interface Unit {
  name: string;
  text: string;
  functionIndex?: number;
  mutants: Omit<Mutant, 'id'>[];
}

/** Every mutant of a file, in the order of the text; or why it has none. */
export function mutantsOf(
  file: string,
  text: string,
  logging: readonly string[],
  operators: readonly Operator[] = OPERATORS,
): Mutant[] | Exclude<Parsed, { kind: 'parsed' }> {
  const units: Unit[] = [];
  for (const parsed of programsOf(file, text)) {
    if (parsed.kind !== 'parsed') return parsed;
    units.push(...unitsOf(file, text, parsed.program, logging, operators));
  }
  // Identical units are numbered, and their count is part of each id, so that none takes over another's id.
  const identicalUnits = new Map<string, Unit[]>();
  for (const unit of units) {
    const key = digestOf(`${file}\0${unit.name}\0${unit.text.replaceAll('\r\n', '\n')}`);
    identicalUnits.set(key, [...(identicalUnits.get(key) ?? []), unit]);
  }
  const mutants = [...identicalUnits].flatMap(([key, alike]) =>
    alike.flatMap((unit, twin) => withIds(unit, `${key} ${twin}/${alike.length}`)),
  );
  return mutants.toSorted((a, b) => a.start - b.start);
}

function withIds(unit: Unit, unitKey: string): Mutant[] {
  const counts = new Map<string, number>();
  return unit.mutants.map((mutant) => {
    const count = countOf(mutant.operator);
    const number = counts.get(count) ?? 0;
    counts.set(count, number + 1);
    return { id: digestOf(`${unitKey} ${number} ${mutant.operator}`).slice(0, 12), ...mutant };
  });
}

/** Every mutation of one node that changes its text. */
function proposalsAt({ node, ...context }: NodeInContext, operators: readonly Operator[]): Proposal[] {
  return operators
    .flatMap((operator) =>
      operator.propose(node, context).map((edit: Edit): Proposal => ({
        operator: operator.name,
        ...(typeof edit === 'string' ? { text: edit, start: node.start, end: node.end } : edit),
      })),
    )
    .filter(({ text, start }) => start !== node.start || text !== context.text.slice(node.start, node.end));
}

/** Parses the scripts that a file holds. The offsets in each script are those of the whole file. */
export function programsOf(file: string, text: string): Parsed[] {
  if (!COMPONENT.test(file)) return [parse(file, text)];
  return [...text.matchAll(SCRIPT_BLOCK)].flatMap(({ 1: tag, 2: code = '', index }) => {
    if (tag === undefined || /\btype=["']?\w+\/(?!javascript|typescript)/.test(tag)) return [];
    const language = /\blang=["']?(tsx?|jsx)\b/.exec(tag)?.[1] ?? 'js';
    return [parse(`${file}.${language}`, ' '.repeat(index + tag.length) + code)];
  });
}

function unitsOf(
  file: string,
  text: string,
  program: Node & { type: 'Program' },
  logging: readonly string[],
  operators: readonly Operator[],
): Unit[] {
  const tree = functionTree(program);
  const functions = flattened(tree);
  const byBody = new Map(functions.map((found, index) => [found.body, { found, index }]));
  const [lines, isLogging, byComment] = [new Lines(text), loggingRule(logging), commentRule(text)];
  const within =
    ({ start, end }: { start: number; end: number }) =>
    (one: FunctionNode): boolean =>
      start <= one.node.start && one.node.end <= end;
  const mayChangeLinking = linkingRule(program);
  const units: Unit[] = [];
  const ancestors: Node[] = [program];

  const visit = (node: Node, outer: Unit, logs: boolean): void => {
    const own = byBody.get(node);
    let unit = outer;
    if (own) {
      const { found, index } = own;
      const code =
        text.slice(found.node.start, node.start) + withoutBodies(text, node.start, node.end, found.inner);
      // The decorators around a function set it apart from its twins elsewhere, whose ids so stay as they are.
      const decorated = ancestors.some(({ type }) => type === 'Decorator') ? '@' : '';
      unit = { name: found.name || outer.name, text: decorated + code, functionIndex: index, mutants: [] };
    } else if (node.type === 'Decorator') {
      const code = `@ ${decoratedBy(ancestors, text)} ${text.slice(node.start, node.end)}`;
      unit = { ...outer, text: code, mutants: [] };
    }
    if (unit !== outer) units.push(unit);
    if (isLeftAlone(node, ancestors.at(-1), text)) return;
    const onlyLogs = logs || isLogging(node);
    const nodeInContext = { node, ancestors, text };
    for (const proposal of proposalsAt(nodeInContext, operators)) {
      const { line, column } = lines.at(proposal.start);
      const site = switchSiteOf(nodeInContext, proposal);
      unit.mutants.push({
        ...separatedFromNeighbours(proposal, nodeInContext),
        file,
        line,
        column,
        site,
        old: text.slice(proposal.start, proposal.end),
        function: unit.name,
        mayChangeLinking: mayChangeLinking(text.slice(proposal.start, proposal.end), proposal.text),
        functionIndex: unit.functionIndex,
        innerFunctions:
          site.form === 'expression'
            ? functions.flatMap((one, index) => (within(site)(one) ? [index] : []))
            : [],
        ignored:
          byComment(line, proposal.operator) ??
          (onlyLogs ? { code: 'logging', reason: 'It changes only what is logged.' } : undefined),
      });
    }
    ancestors.push(node);
    for (const key of childKeys(node).filter((name) => !TYPE_KEYS.has(name))) {
      for (const child of childrenAt(node, key))
        if (child && !isName(node, key)) visit(child, unit, onlyLogs);
    }
    ancestors.pop();
  };
  for (const statement of program.body) {
    const unit = {
      name: '',
      text: withoutBodies(text, statement.start, statement.end, tree.filter(within(statement))),
      mutants: [],
    };
    units.push(unit);
    visit(statement, unit, false);
  }
  return units;
}

/** The names of the class and the member that a decorator with these ancestors stands on. */
function decoratedBy(ancestors: readonly Node[], text: string): string {
  const names = ancestors.flatMap(
    (node) => ('key' in node ? node.key : 'id' in node ? node.id : undefined) ?? [],
  );
  return names.map(({ start, end }) => text.slice(start, end)).join('.');
}

/** Gives a test of whether replacing one piece of code with another removes an imported name, or `exports`. */
function linkingRule({ body }: Node & { type: 'Program' }): (old: string, replacement: string) => boolean {
  const imported = new Set(
    body.flatMap((statement) => {
      if (statement.type === 'TSImportEqualsDeclaration') return [statement.id.name];
      return statement.type === 'ImportDeclaration'
        ? statement.specifiers.map(({ local }) => local.name)
        : [];
    }),
  );
  imported.add('exports');
  const linksIn = (code: string): string[] => code.split(NOT_IN_NAMES).filter((word) => imported.has(word));
  return (old, replacement) => linksIn(old).length > linksIn(replacement).length;
}

/** Whether a node gets no mutants or probes, since it holds no value of the running program. */
export function isLeftAlone(node: Node, parent: Node | undefined, text: string): boolean {
  if (NO_VALUES.test(node.type) || isTypeOnly(node) || ('directive' in node && node.directive)) return true;
  // A JSX attribute's string gets no mutants. A probe needs braces, in which entities, backslashes and line
  // breaks mean something else.
  if (parent?.type === 'JSXAttribute' && node.type === 'Literal')
    return /[&\\\n]/.test(text.slice(node.start, node.end));
  if (node.type === 'TemplateLiteral') return parent?.type === 'TaggedTemplateExpression';
  // Tests that stand in a source file are guarded by a member of `import.meta`.
  if (node.type === 'IfStatement')
    return /^import\.meta\.\w+$/.test(text.slice(node.test.start, node.test.end));
  if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return false;
  const names =
    text.startsWith('import.meta.', node.callee.start) ||
    /^new URL\(.*import\.meta\.url/s.test(text.slice(node.start, node.end));
  return names || NOT_RUN.test(pathOf(node.callee).join('.'));
}

/** A key that is spelled out, or the specifier of a module. */
function isName(node: Node, key: string): boolean {
  return (
    key === 'source' ||
    (key === 'id' && node.type === 'TSModuleDeclaration') ||
    (key === 'key' && !('computed' in node && node.computed))
  );
}

/** Keeps a mutant's text from running into the text around it. */
function separatedFromNeighbours(proposal: Proposal, nodeInContext: NodeInContext): Proposal {
  const { start, end, text: code } = proposal;
  const [before, after] = [nodeInContext.text.charAt(start - 1), nodeInContext.text.charAt(end)];
  const joins = (left: string, right: string): boolean => /^(?:[\w$]{2}|\+\+|--|\/[/\w])$/.test(left + right);
  const lead =
    /^[-+([`/]/.test(code) && code[0] !== nodeInContext.text[start] && leadsStatement(nodeInContext)
      ? ';'
      : joins(before, code.charAt(0))
        ? ' '
        : '';
  return { ...proposal, text: lead + code + (joins(code.slice(-1), after) ? ' ' : '') };
}
