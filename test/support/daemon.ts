import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { StartAnswer, WaitAnswer } from '../../src/index.ts';
import { isAlive } from '../../src/process/alive.ts';
import { textOf } from '../../src/project/files.ts';
import { IS_WINDOWS } from './platform.ts';
import type { Project } from './project.ts';

/** Gives the project a folder of its own for sockets, on a path that is short enough for them. */
export function ownSockets(project: Project): string {
  if (!project.env.REDPROOF_SOCKET_DIR) {
    const folder = (project.env.REDPROOF_SOCKET_DIR = mkdtempSync(
      join(IS_WINDOWS ? project.scratch : '/tmp', 'redproof-test-'),
    ));
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  }
  return project.env.REDPROOF_SOCKET_DIR;
}

/** Starts a daemon that ends with the test. */
export async function startDaemon(project: Project, folder = '.'): Promise<number> {
  ownSockets(project);
  const { pid } = JSON.parse(
    (await project.start(['start', '--trust', '--json'], folder).ended).stdout,
  ) as StartAnswer;
  onTestFinished(() => {
    if (isAlive(pid)) process.kill(pid, 'SIGKILL');
  });
  return pid;
}

export async function settled(project: Project, ...files: string[]): Promise<WaitAnswer> {
  const answer = await project.json<WaitAnswer>('wait', ...files);
  expect(answer).toMatchObject({ outcome: 'settled' });
  return answer;
}

/** The living processes in which a test was held. Linux also tells which others work in the project's folder, or name it. */
export function processesOf({ scratch }: Project): number[] {
  const mentions = (pid: string): boolean => {
    try {
      return (readlinkSync(`/proc/${pid}/cwd`) + readFileSync(`/proc/${pid}/cmdline`, 'utf8')).includes(
        scratch,
      );
    } catch {
      return false;
    }
  };
  const held = textOf(join(scratch, 'began')).match(/\d+/g) ?? [];
  const all = process.platform === 'linux' ? readdirSync('/proc').filter((pid) => /^\d+$/.test(pid)) : [];
  return [...new Set([...held, ...all.filter(mentions)])].map(Number).filter(isAlive);
}
