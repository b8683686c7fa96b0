import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { Engine, type Target } from '../../src/experiment/engine.ts';
import { Slots } from '../../src/experiment/slots.ts';
import { readSettings } from '../../src/project/settings.ts';
import { bun } from '../../src/runners/bun/index.ts';
import type { Files } from './folder.ts';
import { usable, VITESTS, type InstallName } from './installs.ts';
import type { PlainRow, Project } from './project.ts';

/** A runner, with what it takes to write one test file for all of them. */
export interface Subject {
  title: string;
  /** Its name in the registry. */
  runner: string;
  /** An older version of a runner, which the costly cross-runner tests leave out. */
  isOlder?: boolean;
  /** Its plain run has one process for all files. */
  hasOneProcess?: boolean;
  usable: boolean;
  install: InstallName | null;
  /** Its manifest and config, for tests in `test/*.test.js` that use `import`. */
  files: Files;
  /** One line that gives a test file `test`, `describe`, `beforeAll`, `afterAll`, `beforeEach` and `afterEach`. */
  header: string;
  /** The source of a test with a timeout of its own, which may be an expression. */
  timed(title: string, ms: number | string, body: string): string;
  /** Runs the runner alone on the files as they are on disk. */
  plainRun(project: Project, ...args: string[]): Promise<PlainRow[]>;
}

const REPORTER = pathToFileURL(join(import.meta.dirname, 'node-test-reporter.js')).href;

const timedByOptions: Subject['timed'] = (title, ms, body) =>
  `test('${title}', { timeout: ${ms} }, ${body});`;

export const NODE_TEST: Subject = {
  title: 'node:test',
  runner: 'node-test',
  usable: true,
  install: null,
  files: { 'package.json': { type: 'module', scripts: { test: 'node --test' } } },
  header: `import { after as afterAll, afterEach, before as beforeAll, beforeEach, describe, test } from 'node:test';`,
  timed: timedByOptions,
  async plainRun(project, ...args) {
    const { stdout } = await project.node(['--test', `--test-reporter=${REPORTER}`, ...args]).ended;
    return (JSON.parse(stdout) as PlainRow[]).map((row) => ({
      ...row,
      file: project.fileAt(row.file),
    }));
  },
};

export const BABEL_CONFIG = `module.exports = { plugins: ['@babel/plugin-transform-dynamic-import', '@babel/plugin-transform-modules-commonjs'] };`;

function jestOf(install: InstallName): Subject {
  return {
    title: install,
    runner: 'jest',
    usable: true,
    install,
    files: { 'package.json': { scripts: { test: 'jest' } }, 'babel.config.cjs': BABEL_CONFIG },
    header: '',
    timed: (title, ms, body) => `test('${title}', ${body}, ${ms});`,
    plainRun: (project, ...args) =>
      project.reportOf(['node_modules/jest/bin/jest.js', ...args, '--ci', '--runInBand', '--json']),
  };
}

function mochaOf(install: InstallName): Subject {
  return {
    title: install,
    runner: 'mocha',
    hasOneProcess: true,
    usable: true,
    install,
    files: { 'package.json': { type: 'module', scripts: { test: 'mocha' } } },
    header: 'const [test, beforeAll, afterAll] = [it, before, after];',
    timed: (title, ms, body) => `test('${title}', ${body}).timeout(${ms});`,
    async plainRun(project, ...args) {
      const report = join(project.scratch, 'plain.json');
      rmSync(report, { force: true });
      const reporter = ['--reporter', join(import.meta.dirname, 'mocha-reporter.cjs')];
      await project.node(['node_modules/mocha/bin/mocha.js', ...reporter, ...args]).ended;
      return JSON.parse(readFileSync(report, 'utf8')) as PlainRow[];
    },
  };
}

const BUN: Subject = {
  title: 'bun1',
  runner: 'bun',
  hasOneProcess: true,
  usable: true,
  install: 'bun',
  files: { 'package.json': { type: 'module', scripts: { test: 'bun test' } } },
  header: `import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, mock, test } from 'bun:test';`,
  timed: (title, ms, body) => `test('${title}', ${body}, ${ms});`,
  async plainRun({ root, env }, ...args) {
    const { program = '' } = bun.install(root);
    const options = { cwd: root, env: { ...process.env, ...env, NO_COLOR: '1' }, encoding: 'utf8' } as const;
    // Read from what Bun prints, and not from the report that Redproof reads.
    const lines = spawnSync(program, ['test', ...args], options).stderr.split(/\n\d+ tests? \w+:\n/)[0] ?? '';
    let file = '';
    return lines.split(/\r?\n/).flatMap((line): PlainRow[] => {
      file = /^(?:::group::)?(\S+\.test\.\w+):$/.exec(line)?.[1] ?? file;
      const [, word, title] = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/.exec(line) ?? [];
      const state = word === 'pass' ? 'passed' : word === 'fail' ? 'failed' : 'skipped';
      return title === undefined ? [] : [{ file, name: title.split(' > '), state }];
    });
  },
};

export function subjectOf(title: string): Subject {
  const found = SUBJECTS.find((candidate) => candidate.title === title);
  if (!found) throw new Error(`No runner is called ${title}.`);
  return found;
}

export const SUBJECTS: Subject[] = [
  ...VITESTS.map((install): Subject => ({
    title: install,
    runner: 'vitest',
    isOlder: install === 'vitest3',
    usable: usable(install),
    install,
    files: {},
    header: `import { afterAll, afterEach, beforeAll, beforeEach, describe, test } from 'vitest';`,
    timed: timedByOptions,
    // Vitest 5's module cache keeps resolved imports, and so passes tests that an edit has broken.
    plainRun: (project, ...args) =>
      project.plainRun(...args, ...(install === 'vitest5' ? ['--fsModuleCache=false'] : [])),
  })),
  { ...jestOf('jest29'), isOlder: true },
  jestOf('jest30'),
  NODE_TEST,
  { ...mochaOf('mocha10'), isOlder: true },
  mochaOf('mocha12'),
  BUN,
];

/** Every runner, without its older versions. */
export const RECENT_SUBJECTS = SUBJECTS.filter(({ isOlder }) => !isOlder);

/** An engine on the project, which is closed when the test ends. */
export function engineOn(
  project: Project,
  signal: AbortSignal = new AbortController().signal,
  record = false,
): Engine {
  const { root, env } = project;
  const engine = new Engine({
    root,
    settings: readSettings(root),
    slots: new Slots(2),
    timeoutMs: 120_000,
    env,
    record,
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
