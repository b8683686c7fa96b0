import { readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import * as v from 'valibot';
import type { ErrorFacts, ErrorKind } from '../../../model/facts.ts';
import { Lines } from '../../../project/lines.ts';
import { shorten } from '../../../runtime/errors.ts';
import type { RunEvent } from '../../../runtime/events.ts';
import { framesOf } from '../../../runtime/stack.ts';
import { pathOf, scriptOf, walk } from '../../../source/nodes.ts';

const RUNNER_FILES = /[\\/]node_modules[\\/](?:@?jest[^\\/]*|expect|@?vitest|chai)[\\/]/;
const MATCHER = /^(?:Error: )?expect(?:\(.*\)\.|\.(?:assertions|hasAssertions)\()/;
const ASSERT = /^(?:Error: )?assert[.(]|^AssertionError\b/;

/** The report that Jest writes with `--json`, and Vitest after its example. */
const reportShape = v.object({
  testResults: v.array(
    v.object({
      name: v.string(),
      status: v.string(),
      message: v.nullish(v.string(), ''),
      assertionResults: v.array(
        v.object({
          ancestorTitles: v.optional(v.array(v.string()), []),
          title: v.string(),
          status: v.string(),
          duration: v.nullish(v.number(), 0),
          failureMessages: v.nullish(v.array(v.nullable(v.string(), '')), []),
          location: v.nullish(v.object({ line: v.number() })),
        }),
      ),
    }),
  ),
});

/** What a report says of one file, as a run's events. Nothing if it says nothing that can be read. */
export function eventsOfReport(text: string, path: string, exitedWell: boolean): RunEvent[] | undefined {
  const report = v.safeParse(v.pipe(v.string(), v.parseJson(), reportShape), text);
  const results = report.success ? report.output.testResults.filter(({ name }) => name === path) : [];
  if (results.length === 0) return undefined;
  const tests = results.flatMap(({ assertionResults }) => assertionResults);
  const inHook = hookLinesOf(path);

  const declared = tests.map(({ ancestorTitles, title, status, location }) => ({
    name: [...ancestorTitles.filter(Boolean), title],
    inverted: false,
    line: location?.line,
    skipped: status !== 'passed' && status !== 'failed',
  }));
  const events: RunEvent[] = [{ type: 'declared', tests: declared }];
  for (const [test, { status, duration, failureMessages }] of tests.entries()) {
    if (status !== 'passed' && status !== 'failed') continue;
    const errors =
      status === 'failed' ? failureMessages.map((message) => errorOf(message, path, inHook)) : [];
    events.push({
      type: 'result',
      test,
      result: { state: status, errors, fixtures: [], reached: [], durationMs: duration },
    });
  }
  const unexplained = results.some(({ status }) => status === 'failed') || !exitedWell;
  if (unexplained && !tests.some(({ status }) => status === 'failed')) {
    const error = errorOf(results[0]?.message || 'The runner failed the file.', path, inHook);
    events.push({
      type: 'error',
      error: { ...error, kind: 'unknown', phase: tests.length > 0 ? 'unhandled' : 'load' },
    });
  }
  return events;
}

/** A report holds only text, so nothing counts but the plain wording of an assertion. */
function errorOf(reported: string, path: string, inHook: (line: number) => boolean): ErrorFacts {
  const stack = stripVTControlCharacters(reported).trim();
  const message = stack.split(/\n\s+at /)[0] ?? '';
  const frames = framesOf(stack, message, RUNNER_FILES);
  const worded: ErrorKind = MATCHER.test(message) ? 'matcher' : ASSERT.test(message) ? 'assert' : 'unknown';
  const own = frames.filter(({ file }) => file === path);
  return {
    kind: frames.some(({ owner }) => owner === 'project') ? worded : 'unknown',
    phase: own.some(({ line }) => inHook(line)) ? 'hook' : 'body',
    names: [],
    message: shorten(message),
    frames,
  };
}

function hookLinesOf(path: string): (line: number) => boolean {
  const text = readFileSync(path, 'utf8');
  const [script, lines] = [scriptOf(path, text), new Lines(text)];
  const spans: [number, number][] = [];
  if (script) {
    walk(script.program, (node) => {
      if (
        node.type === 'CallExpression' &&
        /^(?:before|after)(?:Each|All)$/.test(pathOf(node.callee).at(-1) ?? '')
      )
        spans.push([lines.at(node.start).line, lines.at(node.end).line]);
    });
  }
  return (line) => spans.some(([first, last]) => first <= line && line <= last);
}
