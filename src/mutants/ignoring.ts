// Decides which mutants are ignored: those in calls that only log, and those under a disable comment.
import type { Node } from 'oxc-parser';
import { escapeRegex } from '../model/regex.ts';
import { Lines } from '../project/lines.ts';
import { pathOf, unwrapped } from '../source/nodes.ts';
import type { Mutant } from './mutant.ts';
import { operatorNamed, type OperatorName } from './operators/index.ts';

const LOGGING =
  /^(?:console\.\w+|(?:.*\.)?(?:_?log(?:ger)?|#log(?:ger)?)\.(?:log|trace|debug|verbose|info|warn|error|fatal)|debug(?:log)?)$/;
const DIRECTIVE =
  /(?:\/\/|\/\*)\s*(?:redproof|stryker)[ -](disable|restore)([ -]next-line)?\b[ \t]*([\w, \t-]*)(?::([^\n]*?))?[ \t]*(?:\*\/|\r?$)/gim;
/** White space and comments, with the braces that JSX puts around those. */
const COMMENTS = /^\}?(?:\s|\/\/.*|\/\*[^]*?\*\/|\{\/\*(?:(?!\*\/).)*\*\/\})*/;

/**
 * Makes a test for calls that only log: the usual ones, and those named in the settings, where `*` stands
 * for any name.
 */
export function loggingRule(names: readonly string[]): (node: Node) => boolean {
  const patterns = names.map(
    (name) => new RegExp(`^(?:this\\.)?${name.split('*').map(escapeRegex).join('[^.]*')}(?:\\..+)?$`),
  );
  const isLogging = (given: Node): boolean => {
    const node = unwrapped(given);
    if (node.type === 'ExpressionStatement' || node.type === 'ChainExpression')
      return isLogging(node.expression);
    if (node.type === 'BlockStatement') return node.body.length > 0 && node.body.every(isLogging);
    if (node.type !== 'CallExpression') return false;
    const called = calleeOf(node.callee);
    return LOGGING.test(called) || patterns.some((pattern) => pattern.test(called));
  };
  return isLogging;
}

/** Makes a test for whether a file's disable comments cover a mutant. */
export function commentRule(text: string): (line: number, operator: OperatorName) => Mutant['ignored'] {
  const lines = new Lines(text);
  const directives = Array.from(
    text.matchAll(DIRECTIVE),
    ({ 0: whole, 1: verb, 2: nextLine, 3: list = '', 4: reason, index }) => {
      const names = list.split(/[,\s]+/).filter((name) => name !== '' && name.toLowerCase() !== 'all');
      const line = lines.at(index).line;
      // Further comments may stand between the disable comment and the code that it covers.
      const skipped = COMMENTS.exec(text.slice(index + whole.length))?.[0].length ?? 0;
      return {
        disables: verb?.toLowerCase() === 'disable',
        covers: (at: number): boolean =>
          nextLine ? at === Math.max(line + 1, lines.at(index + whole.length + skipped).line) : at > line,
        operators: names.length > 0 ? names.map(operatorNamed) : undefined,
        reason: reason?.trim() || `A comment at line ${line} disables it.`,
      };
    },
  );
  return (line, operator) => {
    const last = directives.findLast(
      ({ covers, operators }) => covers(line) && (operators?.includes(operator) ?? true),
    );
    return last?.disables ? { code: 'comment', reason: last.reason } : undefined;
  };
}

function calleeOf(callee: Node): string {
  const node = unwrapped(callee);
  if (node.type === 'ThisExpression') return 'this';
  if (node.type !== 'MemberExpression' || node.computed) return pathOf(node).join('.');
  return `${calleeOf(node.object)}.${node.property.type === 'PrivateIdentifier' ? '#' : ''}${'name' in node.property ? node.property.name : ''}`;
}
