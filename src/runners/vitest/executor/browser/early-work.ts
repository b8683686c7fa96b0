// Vitest 5 looks for a browser project's test files, and starts its browser, while the config loads. Neither is an input.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { intercept } from '../../../../runtime/intercept.ts';
import type { ExecutorRecorder } from '../../../shared/executor/recorder.ts';

/** Playwright starts Chromium with this. */
const CONTROLS_BROWSER = '--remote-debugging-pipe';
const FINDS_TEST_FILES = /\bglobProjectFiles \(.*[\\/]vitest[\\/]dist[\\/]/;
const STACK_DEPTH = 24;

export function leaveEarlyWorkUnrecorded(recorder: ExecutorRecorder): void {
  intercept(childProcess, 'spawn', (args, call) =>
    Array.isArray(args[1]) && args[1].includes(CONTROLS_BROWSER)
      ? recorder.unrecorded(() => call(args))
      : call(args),
  );
  // The stored patterns notice a new test file. The rest of the walk follows from this call, and so is unrecorded too.
  intercept(fs, 'readdir', (args, call) =>
    recorder.log && FINDS_TEST_FILES.test(stack()) ? recorder.unrecorded(() => call(args)) : call(args),
  );
  syncBuiltinESMExports();
}

function stack(): string {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = STACK_DEPTH;
  const { stack: text = '' } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return text;
}
