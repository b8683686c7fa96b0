// Reads the assertions of a test, to say why the test may miss a wrong result.
import type { Node } from 'oxc-parser';
import { nameOf, pathOf, unwrapped, walk } from './nodes.ts';

/** The ways in which a test's assertions may say too little. */
export type Weakness =
  | 'none'
  | 'truthiness'
  | 'non-null'
  | 'type'
  | 'length'
  | 'direction'
  | 'does-not-throw'
  | 'snapshot'
  | 'source-text';

const BY_MATCHER: [RegExp, Weakness][] = [
  [/^(?:toBeTruthy|toBeFalsy|isOk|isNotOk)$/, 'truthiness'],
  [/^(?:toBeDefined|not\.toBe(?:Null|Undefined|NaN)|isDefined|exists)$/, 'non-null'],
  [/^(?:toBeInstanceOf|toBeTypeOf|instanceOf|typeOf)$/, 'type'],
  [/^(?:toHaveLength|lengthOf)$/, 'length'],
  [/^(?:not\.)?toBe(?:Greater|Less)Than(?:OrEqual)?$/, 'direction'],
  [/^(?:not\.toThrow\w*|doesNotThrow|doesNotReject)$/, 'does-not-throw'],
  [/^(?:toMatch(?:Inline|File)?Snapshot|snapshot|fileSnapshot)$/, 'snapshot'],
];
/** A call with such a name may be a helper that makes assertions of its own. */
const MAY_ASSERT = /^(?:check|verify|ensure|should|test|run|match|assert|expect|(?:get|find)(?:All)?By)/i;

/**
 * Lists the ways in which a test's assertions are weak. Empty if any assertion is strong, or may be
 * hidden in a helper.
 */
export function weaknessesOf(test: Node, text: string): Weakness[] {
  const found: (Weakness | undefined)[] = [];
  const readsSource = /readFile(?:Sync)?\([^)]*\.[cm]?[jt]sx?['"`]|\?raw['"]/.test(
    text.slice(test.start, test.end),
  );
  walk(test, (node) => {
    if (node === test || node.type !== 'CallExpression') return true;
    const assertion = assertionAt(node);
    if (assertion) found.push(readsSource ? 'source-text' : weaknessOf(assertion, text));
    else if (
      MAY_ASSERT.test(pathOf(node.callee).at(-1) ?? '') &&
      pathOf(node.callee).join('.') !== 'expect.assertions'
    )
      found.push(undefined);
    return !assertion;
  });
  if (found.length === 0) return ['none'];
  return found.every((weakness) => weakness !== undefined) ? [...new Set(found)] : [];
}

interface Assertion {
  matcher: string;
  subject: Node | undefined;
  expected: Node | undefined;
}

function assertionAt(call: Node & { type: 'CallExpression' }): Assertion | undefined {
  const names: string[] = [];
  let start = unwrapped(call.callee);
  for (; start.type === 'MemberExpression'; start = unwrapped(start.object))
    names.unshift(nameOf(start.property, start.computed) ?? '');
  if (start.type === 'CallExpression' && pathOf(start.callee).includes('expect')) {
    const matcher = names.filter((name) => name !== 'resolves').join('.');
    return { matcher, subject: start.arguments[0], expected: call.arguments[0] };
  }
  const path = pathOf(call.callee);
  // A test's context may carry the methods of `assert` itself.
  if (!path.includes('assert') && !/^(?:ok|\w*[eE]qual|throws|rejects|fail|ifError)$/.test(path.at(-1) ?? ''))
    return undefined;
  return { matcher: path.at(-1) ?? '', subject: call.arguments[0], expected: call.arguments[1] };
}

function weaknessOf({ matcher, subject: given, expected }: Assertion, text: string): Weakness | undefined {
  const named = BY_MATCHER.find(([pattern]) => pattern.test(matcher))?.[1];
  const subject = given && unwrapped(given);
  if (named || !subject) return named;
  if (subject.type === 'UnaryExpression' && subject.operator === 'typeof') return 'type';
  if (subject.type === 'MemberExpression' && nameOf(subject.property, subject.computed) === 'length')
    return 'length';
  if (
    /^not/i.test(matcher) &&
    expected &&
    /^(?:null|undefined)$/.test(text.slice(expected.start, expected.end))
  )
    return 'non-null';
  if (!/^(?:ok|assert)$/.test(matcher)) return undefined;
  if (subject.type !== 'BinaryExpression') return 'truthiness';
  if (/^[<>]=?$/.test(subject.operator)) return 'direction';
  const code = text.slice(subject.start, subject.end);
  return /\b(?:typeof|instanceof)\b/.test(code)
    ? 'type'
    : /!==?\s*(?:null|undefined)$/.test(code)
      ? 'non-null'
      : undefined;
}
