// Tells which collected files must load in the run of every other, since Mocha applies what they declare to all.
import { hasTestSuffix } from '../../model/test-side.ts';
import { textOf } from '../../project/files.ts';
import { parse } from '../../source/parse.ts';

const DECLARES_TESTS = /(?<![.\w])(?:describe|context|suite|it|specify|test)(?:\.\w+)*\s*\(/;
const MARKS_ONLY = /(?<![.\w])(?:describe|context|suite|it|specify|test)\.only\s*\(/;
const HOOK = /\b(?:before|after|beforeEach|afterEach|setup|teardown|suiteSetup|suiteTeardown)\b/;

export function servesOtherFiles(path: string): boolean {
  const text = textOf(path);
  // A file that declares no test can only be there for the others, as a `test/setup.js` is.
  if (!hasTestSuffix(path) && !DECLARES_TESTS.test(text)) return true;
  return MARKS_ONLY.test(text) || declaresRootHook(path, text);
}

function declaresRootHook(path: string, text: string): boolean {
  const parsed = HOOK.test(text) ? parse(path, text) : undefined;
  if (parsed?.kind !== 'parsed') return false;
  return parsed.program.body.some((statement) => {
    const call = statement.type === 'ExpressionStatement' ? statement.expression : undefined;
    if (call?.type !== 'CallExpression' || call.arguments.length === 0) return false;
    return call.callee.type === 'Identifier' && HOOK.test(call.callee.name);
  });
}
