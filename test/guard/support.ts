// Runs pieces of code as the body of a test, with or without the guard's permits.
import { join } from 'node:path';
import type { RunFacts } from '../../src/model/facts.ts';
import { PATIENT } from '../support/facts.ts';
import { linkTo, writeFiles, type Files } from '../support/folder.ts';
import { createProject } from '../support/project.ts';
import { engineOn, NODE_TEST, targetOf, type Subject } from '../support/subjects.ts';
import { treeOf } from '../support/tree.ts';

const IMPORTS = `import assert from 'node:assert/strict'; import cp from 'node:child_process'; import { once } from 'node:events';
import fs from 'node:fs'; import fsp from 'node:fs/promises'; import net from 'node:net'; import os from 'node:os';
import { promisify } from 'node:util'; import { Worker } from 'node:worker_threads';
const outside = process.env.SCRATCH + '/outside';`;

const moduleOf = (body: string): string => `${IMPORTS}\nexport async function act() {\n${body}\n}\n`;

/** `unmutated` is what the test does on disk. */
export function guardedProject(unmutated = '', files: Files = {}, subject: Subject = NODE_TEST) {
  const project = createProject(
    {
      ...subject.files,
      '.gitignore': 'node_modules\n*.log\n',
      'src/act.js': moduleOf(unmutated),
      'test/act.test.js': `${subject.header}\nimport { act } from '../src/act.js';\ntest('acts', async () => { await act(); });\n`,
      'keep.txt': 'kept',
      'data/a.txt': 'a',
      'data/deep/b.txt': 'b',
      'to-keep': linkTo('keep.txt'),
      'to-outside': linkTo('../outside'),
      ...files,
    },
    { runner: subject.install },
  );
  writeFiles(project.scratch, { 'outside/letter.txt': 'Dear all' });
  project.env['HOME'] = join(project.scratch, 'outside');
  const engine = engineOn(project);
  const run = async (body?: string): Promise<RunFacts> =>
    engine.run(await targetOf(engine, 'test/act.test.js'), {
      variant: body === undefined ? [] : [{ file: 'src/act.js', text: moduleOf(body) }],
      guard: body === undefined ? 'baseline' : 'changed',
      limit: PATIENT,
    });
  return {
    project,
    target: () => targetOf(engine, 'test/act.test.js'),
    baseline: () => run(),
    changed: (body: string) => run(body),
    // The runners keep their own files in the temporary folder and in the home folder.
    tree: () =>
      treeOf(project.scratch, [
        'project/node_modules',
        ...(subject.install ? ['tmp', 'outside/.local'] : []),
      ]),
  };
}

/** The messages of all that went wrong in a run. */
export function faultsOf({ tests, errors, ending }: RunFacts): string[] {
  return [
    ...[...errors, ...tests.flatMap((test) => test.errors)].map(({ message }) => message),
    ...(ending.kind === 'finished' ? [] : [JSON.stringify(ending)]),
    ...(tests.length === 0 ? ['No test ran.'] : []),
  ];
}

/** Code that tries each piece in turn, and fails naming those that the guard did not refuse. */
export function eachRefused(pieces: readonly string[]): string {
  const tries = pieces.map((piece) => `[${JSON.stringify(piece)}, async () => { ${piece} }]`);
  return `const allowed = [];
for (const [text, attempt] of [${tries.join(',\n')}])
  await attempt().then(() => allowed.push(text), (error) => error.code === 'ERR_REDPROOF_REFUSED' || allowed.push(text + ': ' + error.message));
if (allowed.length > 0) throw new Error(allowed.join('\\n'));`;
}
