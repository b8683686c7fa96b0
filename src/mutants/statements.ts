// Finds the statements and branches of a source file, so that probes can report which of them tests execute.
import type { Node } from 'oxc-parser';
import { Lines } from '../project/lines.ts';
import { flattened, functionTree } from '../source/functions.ts';
import { childrenOf, isFunction } from '../source/nodes.ts';
import { startOf, type Site } from '../source/sites.ts';
import { isLeftAlone, programsOf } from './generate.ts';
import type { Range, Traced } from './mutant.ts';
import { STATEMENT_LIST } from './switch-sites.ts';

/** A range of a file with its first and last line. */
export interface Region extends Range {
  line: number;
  endLine: number;
}

/** A statement, the expression that is an arrow function's body, or an arm of a conditional expression. */
export interface Statement extends Traced, Region {
  site: Site;
  /** True for an arm of a conditional expression, which is only a part of a statement. */
  isArm: boolean;
  /** The name of the nearest named function around it. Empty if there is none. */
  function: string;
  /** The function or branch that is executed exactly when this is. */
  begins?: Region & { kind: 'function' | 'branch' };
}

/** What is executed by being declared, or only holds other statements. */
const NO_STATEMENT = /^(?:(?:Block|Empty)Statement|(?:Function|Class|TS\w+)Declaration)$/;

/** A function, or the top level of a script. */
interface Scope {
  /** The function's place among the nested ones, which an edit inside another function does not move. */
  key: string;
  name: string;
  functionIndex?: number;
  /** How many of its statements have been found. */
  statements: number;
}

/** In the order of the text, an outer one before those inside it. */
export function statementsOf(file: string, text: string): Statement[] {
  const lines = new Lines(text);
  const regionOf = ({ start, end }: Range): Region => ({
    start,
    end,
    line: lines.at(start).line,
    endLine: lines.at(end - 1).line,
  });
  const found: Statement[] = [];
  for (const [script, parsed] of programsOf(file, text).entries()) {
    if (parsed.kind !== 'parsed') continue;
    const functions = flattened(functionTree(parsed.program));
    const byBody = new Map(functions.map((one, index) => [one.body, { ...one, index }]));
    /** The function or branch that the next statement begins, if that lies in it. */
    let entered: Statement['begins'];
    const visit = (node: Node, parent: Node, outer: Scope): void => {
      const own = byBody.get(node);
      const scope = own ? scopeOf(`${script}.${own.key}`, own.name || outer.name, own.index) : outer;
      if (own) entered = { kind: 'function', ...regionOf(parent) };
      else if (isBranch(node, parent)) entered = { kind: 'branch', ...regionOf(node) };
      if (isLeftAlone(node, parent, text)) return;
      const form = siteFormOf(node, parent);
      if (form) {
        const start = startOf(node);
        found.push({
          ...regionOf({ start, end: node.end }),
          file,
          id: `${scope.key} ${scope.statements++}`,
          site: { form, start, end: node.end },
          isArm: parent.type === 'ConditionalExpression',
          function: scope.name,
          functionIndex: scope.functionIndex,
          begins: entered && start < entered.end ? entered : undefined,
        });
        entered = undefined;
      }
      for (const child of childrenOf(node)) visit(child, node, scope);
    };
    const top = scopeOf(String(script), '');
    for (const statement of parsed.program.body) visit(statement, parsed.program, top);
  }
  return found;
}

/** The statements that begin on one of the lines, or are the innermost around one of them that holds code. */
export function statementsOn(
  { text, statements }: { text: string; statements: readonly Statement[] },
  isChosen: (line: number) => boolean,
): Statement[] {
  const whole = statements.filter(({ isArm }) => !isArm);
  const innermost = new Map<number, Statement>();
  for (const statement of whole)
    for (let { line } = statement; line <= statement.endLine; line++) innermost.set(line, statement);
  const texts = text.split(/\r\n?|\n/);
  const holdsCode = (line: number): boolean => !/^[\s()[\]{};,]*(?:$|\/[/*]|\*)/.test(texts[line - 1] ?? '');
  const around = new Set(
    [...innermost].flatMap(([line, statement]) => (isChosen(line) && holdsCode(line) ? [statement] : [])),
  );
  return whole.filter((statement) => isChosen(statement.line) || around.has(statement));
}

function scopeOf(key: string, name: string, functionIndex?: number): Scope {
  return { key, name, functionIndex, statements: 0 };
}

function isBranch(node: Node, parent: Node): boolean {
  if (parent.type === 'IfStatement' || parent.type === 'ConditionalExpression') return node !== parent.test;
  return node.type === 'SwitchCase' || node.type === 'CatchClause';
}

/** Where the probe for a node goes. Undefined for a node that gets none. */
function siteFormOf(node: Node, parent: Node): Site['form'] | undefined {
  if (parent.type === 'ConditionalExpression') return node === parent.test ? undefined : 'expression';
  if (isFunction(parent) && 'body' in parent && parent.body === node)
    return node.type === 'BlockStatement' ? undefined : 'expression';
  if (STATEMENT_LIST.test(parent.type)) {
    const isTest = parent.type === 'SwitchCase' && parent.test === node;
    const own = 'declaration' in node ? node.declaration : node;
    return isTest || !own || NO_STATEMENT.test(own.type) || own.type === 'TSDeclareFunction'
      ? undefined
      : 'before';
  }
  // Braces would part a loop from its label.
  const isLone = node.type.endsWith('Statement') && parent.type !== 'LabeledStatement';
  return isLone && !NO_STATEMENT.test(node.type) ? 'statement' : undefined;
}
