// Has Vitest assign a checker's errors to the tests of a file, and reports the outcome as a run's events.
import { SourceMap, type SourceMapPayload } from 'node:module';
import { normalize } from 'node:path';
import type { TestProject } from 'vitest/node';
import type { Choice } from '../../../../model/choice.ts';
import type { ErrorFacts, Phase } from '../../../../model/facts.ts';
import { Lines } from '../../../../project/lines.ts';
import { shorten } from '../../../../runtime/errors.ts';
import type { RunEvent } from '../../../../runtime/events.ts';
import type { Suite, Task } from '../../worker/internals.ts';
import { leaveOut, nameOf, testsUnder, willRun } from '../../worker/tasks.ts';

interface Reported {
  message?: string;
  stacks?: { file: string; line: number; column: number }[];
}

/** What Vitest reads from a file of type tests. `parsed` is its text without types, to which the offsets refer. */
interface Collected {
  parsed: string;
  map: SourceMapPayload | null;
  definitions: { start: number; task: Task }[];
}

/** Vitest's own class, which it does not export. */
export type TypecheckerClass = new (project: TestProject) => {
  setFiles(paths: string[]): void;
  collectTests(): Promise<Record<string, Collected | undefined>>;
  prepareResults(output: string): Promise<{ files: Suite[]; sourceErrors: Reported[] }>;
};

export interface Assigned {
  events: RunEvent[];
  /** The errors in the program's other files. */
  elsewhere: ErrorFacts[];
}

/** `reached` are the probes that count for each test, since a checker reads all of its program. */
export async function assignErrors(
  checker: InstanceType<TypecheckerClass>,
  {
    moduleId,
    output,
    choice,
    reached,
  }: { moduleId: string; output: string; choice: Choice; reached: number[] },
): Promise<Assigned> {
  checker.setFiles([moduleId]);
  const collected = (await checker.collectTests())[moduleId];
  const {
    files: [file],
    sourceErrors,
  } = await checker.prepareResults(output);
  if (!file || !collected) throw new Error('Vitest did not read its type tests.');

  leaveOut(file, choice);
  const tests = testsUnder(file);
  const lines = linesOf(collected);
  const declared = tests.map((test) => ({
    name: nameOf(test),
    inverted: false,
    line: lines.get(test),
    skipped: !willRun(test),
  }));
  const results = tests.flatMap((test, index): RunEvent[] => {
    if (!willRun(test)) return [];
    const errors = errorsOf(test, 'body');
    const state = errors.length > 0 ? 'failed' : 'passed';
    return [{ type: 'result', test: index, result: { state, errors, fixtures: [], reached, durationMs: 0 } }];
  });
  const outsideTests = suitesIn(file).flatMap((suite) => errorsOf(suite, 'load'));
  return {
    events: [
      { type: 'declared', tests: declared },
      ...results,
      ...outsideTests.map((error): RunEvent => ({ type: 'error', error })),
    ],
    elsewhere: sourceErrors.map((error) => describe(error, 'unhandled')),
  };
}

function suitesIn(task: Task): Task[] {
  return task.type === 'suite' && task.mode !== 'skip'
    ? [task, ...(task as Suite).tasks.flatMap(suitesIn)]
    : [];
}

function errorsOf({ result }: Task, phase: Phase): ErrorFacts[] {
  return (result?.errors ?? []).map((error) => describe(error, phase));
}

function describe({ message = '', stacks = [] }: Reported, phase: Phase): ErrorFacts {
  const frames = stacks.map(({ file, line, column }) => ({
    owner: 'project' as const,
    file: normalize(file),
    line,
    column,
  }));
  return { kind: 'type', phase, names: ['TypeCheckError'], message: shorten(message), frames };
}

function linesOf({ parsed, map, definitions }: Collected): Map<Task, number | undefined> {
  const [lines, sourceMap] = [new Lines(parsed), map && new SourceMap(map)];
  return new Map(
    definitions.map(({ start, task }) => {
      const { line, column } = lines.at(start);
      if (!sourceMap) return [task, line];
      const origin = sourceMap.findOrigin(line, column);
      return [task, 'lineNumber' in origin ? origin.lineNumber : undefined];
    }),
  );
}
