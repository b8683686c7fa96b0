// Turns the facts of a plain run into the stored result of a test file.
import { distinct } from '../../model/distinct.ts';
import type { ErrorFacts, RunFacts, TestFacts } from '../../model/facts.ts';
import { failureOf, type Failure } from '../../model/failure.ts';
import type { TestName } from '../../model/identity.ts';
import type { Place } from '../../model/place.ts';
import type { Shelf, Store } from '../../store/store.ts';

/** Worst first. Where several launches run a test, the first of these that any gives is its state. */
export const TEST_STATES = ['failed', 'crashed', 'interrupted', 'not-run', 'passed', 'skipped'] as const;

export type TestState = (typeof TEST_STATES)[number];

export interface TestFailure extends Failure {
  /** The innermost place in the test file, if `place` lies in another file. */
  calledFrom?: Place;
  /** The end of what the test printed. */
  output?: string;
  /** The end of what the whole file printed, where no test's part is known. Only its first failure has it. */
  fileOutput?: string;
}

export interface TestResult extends TestName {
  state: TestState;
  failure?: TestFailure;
}

/** What went wrong with a file apart from its tests. */
export interface Fault extends Failure {
  kind: 'load-failed' | 'hook-failed' | 'unhandled-error' | 'crashed';
}

/** What is kept of a plain run of one test file. */
export interface FileResult {
  /** A file that failed as a whole has a test with the name `[]`. */
  tests: TestResult[];
  faults: Fault[];
  /** Kept only if something went wrong. */
  output?: string;
  /** The other machines that the test file connected to, if any. */
  remoteHosts?: string[];
  durationMs: number;
}

const MOST_FILE_OUTPUT = 4_000;

export function resultShelf(store: Store): Shelf<FileResult> {
  return store.shelf('results');
}

export function hasFailed({ tests, faults }: FileResult): boolean {
  return faults.length > 0 || tests.some(({ state }) => state === 'failed' || state === 'crashed');
}

/**
 * Gives each test the state that the plain runner reports, also where a failed hook kept it from
 * starting.
 */
export function resultOf(facts: RunFacts, limitMs: number): FileResult {
  const crash = crashOf(facts, limitMs);
  const tests = facts.tests.map((test) => testResultOf(test, facts.file.file, crash));
  const beside = facts.tests.flatMap(({ state, errors }) => (state === 'failed' ? [] : errors));
  // The error of a suite's hook is reported once for each test under it.
  const faults = distinct([...[...facts.errors, ...beside].map(faultOf), ...(crash ? [crash] : [])]);

  const unloaded = faults.find(({ kind }) => kind === 'load-failed');
  if (unloaded) tests.push(wholeFile('failed', unloaded));
  else if (crash && !tests.some(({ state }) => state === 'crashed')) tests.push(wholeFile('crashed', crash));
  const first = tests.find(({ failure }) => failure)?.failure;
  if (first && facts.output && facts.tests.every(({ output }) => output === undefined))
    first.fileOutput = facts.output.slice(-MOST_FILE_OUTPUT);
  const remoteHosts = facts.inputs.observations.flatMap(
    (seen) => (seen.kind === 'trace' && seen.remoteHost) || [],
  );
  const result = {
    tests,
    faults,
    durationMs: Math.round(facts.durationMs),
    ...(remoteHosts.length > 0 && { remoteHosts }),
  };
  return hasFailed(result) && facts.output ? { ...result, output: facts.output } : result;
}

/** For a file whose run was lost with the process that managed it. */
export function lostResult(message: string): FileResult {
  const crash: Fault = { kind: 'crashed', message };
  return { tests: [wholeFile('crashed', crash)], faults: [crash], durationMs: 0 };
}

function testResultOf(test: TestFacts, file: string, crash?: Fault): TestResult {
  const {
    name,
    occurrence,
    state,
    output,
    errors: [error],
  } = test;
  if (state === 'interrupted' && crash)
    return { name, occurrence, state: 'crashed', failure: { message: crash.message, output } };
  if (state !== 'failed') return { name, occurrence, state };
  if (!error) return { name, occurrence, state, failure: { message: 'The runner gave no error.', output } };
  const failure = failureOf(error);
  const frames = failure.place?.file === file ? [] : error.frames.filter((frame) => frame.file === file);
  return {
    name,
    occurrence,
    state,
    failure: { ...failure, calledFrom: failureOf({ ...error, frames }).place, output },
  };
}

function wholeFile(state: TestState, { kind: _kind, ...failure }: Fault): TestResult {
  return { name: [], occurrence: 1, state, failure };
}

function crashOf({ ending }: RunFacts, limitMs: number): Fault | undefined {
  if (ending.kind === 'finished') return undefined;
  const message =
    ending.kind === 'hung'
      ? `The test file reported nothing for ${limitMs} ms and was ended.`
      : ending.detail;
  return { kind: 'crashed', message };
}

function faultOf(error: ErrorFacts): Fault {
  const kind =
    error.phase === 'load' ? 'load-failed' : error.phase === 'hook' ? 'hook-failed' : 'unhandled-error';
  return { kind, ...failureOf(error) };
}
