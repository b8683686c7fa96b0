import { onTestFinished } from 'vitest';
import { Engine, type Target } from '../../src/experiment/engine.ts';
import { Slots } from '../../src/experiment/slots.ts';
import { readSettings } from '../../src/project/settings.ts';
import type { Files } from './folder.ts';
import { usable, VITESTS, type InstallName } from './installs.ts';
import type { PlainRow, Project } from './project.ts';

/** A runner, with what it takes to write one test file for all of them. */
export interface Subject {
  title: string;
  usable: boolean;
  install: InstallName | null;
  /** Its manifest and config, for tests in `test/*.test.js` that use `import`. */
  files: Files;
  /** One line that gives a test file `test`, `describe`, `beforeAll`, `afterAll`, `beforeEach` and `afterEach`. */
  header: string;
  /** The source of a test with a timeout of its own. */
  timed(title: string, ms: number, body: string): string;
  /** Runs the runner alone on the files as they are on disk. */
  plainRun(project: Project, ...args: string[]): Promise<PlainRow[]>;
}

const timedByOptions: Subject['timed'] = (title, ms, body) =>
  `test('${title}', { timeout: ${ms} }, ${body});`;

export const SUBJECTS: Subject[] = [
  ...VITESTS.map((install): Subject => ({
    title: install,
    usable: usable(install),
    install,
    files: {},
    header: `import { afterAll, afterEach, beforeAll, beforeEach, describe, test } from 'vitest';`,
    timed: timedByOptions,
    plainRun: (project, ...args) => project.plainRun(...args),
  })),
];

/** An engine on the project, which is closed when the test ends. */
export function engineOn(project: Project, signal: AbortSignal = new AbortController().signal): Engine {
  const { root, env } = project;
  const engine = new Engine({
    root,
    settings: readSettings(root),
    slots: new Slots(2),
    timeoutMs: 120_000,
    env,
    signal,
  });
  onTestFinished(() => engine.close());
  return engine;
}

/** The one way in which a test file runs. */
export async function targetOf(engine: Engine, file: string): Promise<Target> {
  const [target, ...others] = await engine.targets(file);
  if (!target || others.length > 0) throw new Error(`${file} does not run in exactly one way.`);
  return target;
}
