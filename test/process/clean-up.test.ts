import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isAlive } from '../../src/process/alive.ts';
import { definition, SHOP } from '../support/definitions.ts';
import { createProject, type Project } from '../support/project.ts';

const PATIENCE = { timeout: 120_000 };

/** Its test starts one child in its own group and one outside it, tells their ids, and then does `last`. */
function spawning(last: string): Project {
  return createProject({
    ...SHOP,
    'a.defects.json': { defects: [definition('boundary')] },
    'test/fee.test.js': `import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { test } from 'vitest';
const idle = (detached) => spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { detached, stdio: 'ignore' }).pid;
test('charges', () => {
  appendFileSync(process.env.SCRATCH + '/pids', [process.ppid, process.pid, idle(false), idle(true), ''].join(' '));
  ${last}
}, 100_000);`,
  });
}

/** The executor's id comes first. */
function recorded({ scratch }: Project): string[] {
  const path = join(scratch, 'pids');
  return (existsSync(path) && readFileSync(path, 'utf8').match(/\d+/g)) || [];
}

function stillRunning(project: Project): string[] {
  const pids = recorded(project);
  expect(pids.length).toBeGreaterThanOrEqual(4);
  return pids.filter((pid) => isAlive(Number(pid)));
}

async function expectNothingLeft(project: Project): Promise<void> {
  await vi.waitFor(() => expect(stillRunning(project)).toEqual([]), PATIENCE);
  const own = (): string[] =>
    readdirSync(project.env['TMPDIR']!).filter((name) => name.startsWith('redproof'));
  await vi.waitFor(() => expect(own()).toEqual([]), PATIENCE);
}

test('what a test started does not outlive the command', async () => {
  const project = spawning('');
  expect(await project.json('prove')).toMatchObject({ ok: true });
  await expectNothingLeft(project);
});

test('nothing outlives a command that is killed outright during an endless loop', async () => {
  const project = spawning('for (;;);');
  const { child } = project.start(['prove']);
  await vi.waitUntil(() => recorded(project).length > 0, PATIENCE);
  child.kill('SIGKILL');
  await expectNothingLeft(project);
});

test('an executor that is killed gives no verdict and leaves no worker', async () => {
  const project = spawning('for (;;);');
  const answer = project.json('prove');
  await vi.waitUntil(() => recorded(project).length > 0, PATIENCE);
  process.kill(Number(recorded(project)[0]), 'SIGKILL');
  expect(await answer).toMatchObject({ exit: 1, defects: [{ reasonCode: 'cannot-run' }] });
  await expectNothingLeft(project);
});
