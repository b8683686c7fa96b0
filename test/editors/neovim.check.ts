import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { usersEnvironment } from '../support/child.ts';
import { ownSockets } from '../support/daemon.ts';
import { FEE, FEE_SOURCE, feeProject } from '../support/fee-project.ts';
import { writeFiles } from '../support/folder.ts';
import { neovim } from '../support/programs.ts';
import { CLI } from '../support/project.ts';
import { NODE_TEST } from '../support/subjects.ts';

test('Neovim, set up as the manual says, shows a survivor and a failure, and goes to the test', async () => {
  const source = `\uFEFF${FEE_SOURCE.replace('return n >', '/* 😀 */ return n >').replaceAll('\n', '\r\n')}`;
  const project = feeProject(NODE_TEST, { [FEE]: source });
  ownSockets(project);
  const manual = readFileSync(join(import.meta.dirname, '../../docs/editors.md'), 'utf8');
  const setUp = /```lua\r?\n([^]*?)```/.exec(manual)![1]!;
  const program = [process.execPath, CLI].map((path) => JSON.stringify(path)).join(', ');
  writeFiles(project.scratch, { 'init.lua': setUp.replace("'npx', '--no', 'redproof'", program) });

  const { stdout } = await promisify(execFile)(
    neovim(),
    [
      '--clean',
      '--headless',
      '-n',
      '-l',
      join(import.meta.dirname, 'neovim.lua'),
      join(project.scratch, 'init.lua'),
    ],
    { cwd: project.root, env: usersEnvironment({ ...project.env, XDG_STATE_HOME: project.scratch }) },
  );
  expect(JSON.parse(stdout)).toEqual({
    questions: [expect.stringMatching(/every save[^]*Do you trust it\?/)],
    survivor: 'n > 10',
    lens: '2 tests · 4 of 5 mutants killed',
    hover: expect.stringMatching(/n >= 10[^]*2 tests execute this line/),
    wentTo: "test('is charged on a small order', () => {",
    failure: { line: 7, message: expect.stringMatching(/expected +6\nactual +5/) },
    survivorsLeft: 0,
  });
  await expect.poll(async () => (await project.json('summary')).daemon, { timeout: 30_000 }).toBe(null);
});
