// The events by which a test process tells Redproof what happens during a run.
import { writeSync } from 'node:fs';
import timers from 'node:timers';
import type { ErrorFacts, Step, TestFacts } from '../model/facts.ts';
import type { Observation } from '../model/inputs.ts';
import { withRealFiles } from './real-files.ts';

/** The descriptor on which a test process reports, one JSON line an event. */
export const EVENTS_FD = 3;

/** Which runs the process is still fit for. */
export type Reuse = 'any-file' | 'same-file' | 'none';

export type DeclaredTest = Pick<TestFacts, 'name' | 'inverted' | 'line'> & { skipped: boolean };

export type TestResult = Pick<TestFacts, 'state' | 'errors' | 'fixtures' | 'reached' | 'durationMs'>;

/** What a test process says during a run. A test goes by its index among those declared. */
export type RunEvent =
  /** This event may come again, for tests that are declared only as others run. */
  | { type: 'declared'; tests: DeclaredTest[] }
  /** `timeoutMs` is the runner's own limit for the step, or 0. */
  | { type: 'step'; step: Step; test?: number; timeoutMs: number }
  | { type: 'result'; test: number; result: TestResult }
  /** Without `tests`, the error belongs to the file. */
  | { type: 'error'; error: ErrorFacts; tests?: number[] }
  /** What the run has used. The paths are absolute. */
  | { type: 'inputs'; inputs: Observation[] }
  | { type: 'output'; text: string }
  /** The test that runs now has printed this. It reaches the file's output by another way. */
  | { type: 'printed'; text: string }
  | { type: 'applied'; path: string }
  /** A child executed these probes since the last step. It reports each only once, and if it `lives` may run it again. */
  | { type: 'child-reached'; probes: number[]; lives: boolean }
  /** A process was started in a group of its own. */
  | { type: 'detached'; pid: number }
  /**
   * The test process needs this module with function probes. It waits for one byte on this descriptor,
   * which is sent once the module is ready.
   */
  | { type: 'wanted'; path: string }
  /** The guard has refused something that the code which runs now tried. */
  | { type: 'refused' }
  /** The test process is about to send a signal to itself, or to exit in a way that looks like a kill. */
  | { type: 'signalling' }
  /** The probes that were executed while no test ran, such as in an `afterAll`, and the count of all executions. */
  | { type: 'reached'; probes: number[]; steps: number }
  /** The code has taken so many steps that its switches may have slowed it noticeably. */
  | { type: 'many-steps' }
  /** The code has taken too many steps, and from now on throws at each one. */
  | { type: 'runaway'; steps: number }
  /** A used process cannot make this run as a new one would, and is about to exit. */
  | { type: 'abandoned' }
  /** The test file has left something that the other files in a shared process would see, such as a global. */
  | { type: 'affects-others' }
  /** The current step can never end. */
  | { type: 'stalled' }
  /** The run is over, and the process ends by itself with an exit code that counts. */
  | { type: 'exiting' }
  /** `lingered`: every test has ended, and the process would not. `clean`: see `RunFacts.leftClean`. */
  | {
      type: 'done';
      clean?: boolean;
      reuse: Reuse;
      lingered?: boolean;
    };

/** These events only add to the facts, so nothing waits for them. */
const MAY_BE_HELD = new Set<RunEvent['type']>([
  'declared',
  'step',
  'result',
  'error',
  'inputs',
  'applied',
  'reached',
]);
const MOST_HELD_MS = 100;

// Taken before any test can replace them.
const write = writeSync;
const { stringify } = JSON;
const encode = Buffer.from.bind(Buffer);
const now = performance.now.bind(performance);
const { setTimeout, clearTimeout } = timers;

interface Held {
  isOn: boolean;
  /** The lines that have not been written, but for a `step` at their end, which a later event may make needless. */
  text: string;
  step?: RunEvent & { type: 'step' };
  since?: { time: number; timer: NodeJS.Timeout };
}

/** The guard is bundled apart and has its own copy of this module, and its events must keep their place. */
const HELD = Symbol.for('redproof.events');
if (!(HELD in process)) Object.defineProperty(process, HELD, { value: { isOn: false, text: '' } });
const held = Reflect.get(process, HELD) as Held;

/**
 * Has events written together, which saves a third of a quick run. A hang or a crash then loses the last
 * events, so this suits only a run that is repeated in that case.
 */
export function holdEvents(isOn: boolean): void {
  held.isOn = isOn;
}

/** Unless events are held, blocks until this one is written, so that what came before an endless loop or an exit is never lost. */
export function emit(event: RunEvent): void {
  const endsStep = (event.type === 'step' || event.type === 'result') && event.test === held.step?.test;
  if (held.step && !endsStep) held.text += lineOf(held.step);
  held.step = event.type === 'step' ? event : undefined;
  if (!held.step) held.text += lineOf(event);

  if (!held.isOn || !MAY_BE_HELD.has(event.type)) return writeHeld();
  held.since ??= { time: now(), timer: setTimeout(writeHeld, MOST_HELD_MS).unref() };
  if (now() - held.since.time > MOST_HELD_MS) writeHeld();
}

function lineOf(event: RunEvent): string {
  return `${stringify(event)}\n`;
}

export function writeHeld(): void {
  const bytes = encode(held.text + (held.step ? lineOf(held.step) : ''));
  // Node goes on waking for a timer that was cleared while it did not keep the process alive.
  if (held.since) clearTimeout(held.since.timer.ref());
  [held.text, held.step, held.since] = ['', undefined, undefined];
  withRealFiles(() => {
    for (let done = 0; done < bytes.length;) done += write(EVENTS_FD, bytes, done);
  });
}
