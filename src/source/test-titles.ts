// Finds where a test file's text declares a test, by the titles in its name. This needs no run, and no runner.
import type { Node, Program } from 'oxc-parser';
import type { TestName } from '../model/identity.ts';
import { escapeRegex } from '../model/regex.ts';
import { childrenOf, isFunction, stringOf, unwrapped } from './nodes.ts';

/** A call that has the shape of a suite or a test. */
interface Declaration {
  start: number;
  /** Those of the declarations around it, and then its own. */
  titles: Title[];
}

interface Title {
  /** Absent if the title is computed. */
  literal?: string;
  /** The titles that it may turn into. Absent if it may be any. */
  pattern?: RegExp;
}

/** What a table of rows fills in: `%s` and its like, or `$name`. */
const PLACEHOLDER = /%[a-zA-Z#$%]|\$[\w.#]+/;

/** Gives the offset of the call that declares a test, or undefined where the titles do not single one out. */
export function testFinder(program: Program): (test: TestName) => number | undefined {
  const declarations = declarationsIn(program, []);
  return ({ name, occurrence }) => {
    const scores = declarations.map(({ titles }) => scoreOf(titles, name));
    const best = scores.reduce((most, score) => Math.max(most, score), -1);
    const fitting = best < 0 ? [] : declarations.filter((_, at) => scores[at] === best);
    // A helper function declares a test outside its suites. Its equal title counts for more than a computed one.
    const inHelpers = declarations.filter(
      ({ titles }) => titles.length < name.length && titles.at(-1)?.literal === name.at(-1),
    );
    const found =
      inHelpers.length === 0 || fitting.some(({ titles }) => titles.at(-1)?.pattern) ? fitting : inHelpers;
    const areNamesakes = best === 2 * name.length;
    return found.length === 1 ? found[0]?.start : areNamesakes ? found[occurrence - 1]?.start : undefined;
  };
}

/** Two for each equal title, one for each that fits a pattern, and below zero if any does not fit. */
function scoreOf(titles: readonly Title[], name: readonly string[]): number {
  if (titles.length !== name.length) return -1;
  return titles.reduce((score, { literal, pattern }, at) => {
    if (score < 0 || literal === name[at]) return score < 0 ? score : score + 2;
    return !pattern ? score : pattern.test(name[at] ?? '') ? score + 1 : -1;
  }, 0);
}

function declarationsIn(node: Node, around: Title[]): Declaration[] {
  const title = titleOf(node);
  const titles = title ? [...around, title] : around;
  const inner = childrenOf(node).flatMap((child) => declarationsIn(child, titles));
  return title ? [{ start: node.start, titles }, ...inner] : inner;
}

function titleOf(node: Node): Title | undefined {
  const [first, ...rest] = node.type === 'CallExpression' ? node.arguments.map(unwrapped) : [];
  if (!first || isFunction(first) || !rest.some(isFunction)) return undefined;
  const literal = stringOf(first);
  const parts =
    literal?.split(PLACEHOLDER) ??
    (first.type === 'TemplateLiteral' ? first.quasis.map(({ value }) => value.cooked ?? '') : undefined);
  return { literal, pattern: parts && new RegExp(`^${parts.map(escapeRegex).join('.*')}$`, 's') };
}
