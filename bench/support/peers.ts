import { expect } from 'vitest';
import type { Project } from '../../test/support/project.ts';
import { subjectOf, type Subject } from '../../test/support/subjects.ts';

/** A runner as people call it, with the targets that Redproof has beside it. */
export interface Peer {
  subject: Subject;
  /** Node's arguments for a plain run of every file. */
  command: string[];
  /** The flag that chooses tests by name. */
  nameFlag: string;
  /** The flags that give it an empty cache of transforms, as a first `run` has. */
  emptyCache?(folder: string): string[];
  /** The most that `prove` may take of one process a defect. */
  prove: number;
  /** The most that a first `run` may take of a plain one. */
  firstRun: number;
}

export const VITEST: Peer = {
  subject: subjectOf('vitest4'),
  command: ['node_modules/vitest/vitest.mjs', 'run'],
  nameFlag: '--testNamePattern',
  prove: 1 / 10,
  firstRun: 1.15,
};

export const PEERS: Peer[] = [
  VITEST,
  {
    subject: subjectOf('jest30'),
    command: ['node_modules/jest/bin/jest.js'],
    nameFlag: '--testNamePattern',
    emptyCache: (folder) => [`--cacheDirectory=${folder}`],
    prove: 1 / 5,
    firstRun: 1.2,
  },
  {
    subject: subjectOf('node:test'),
    command: ['--test'],
    nameFlag: '--test-name-pattern',
    prove: 1,
    firstRun: 1.2,
  },
];

export async function runPlain(project: Project, { command }: Peer, ...args: string[]): Promise<void> {
  expect(await project.node([...command, ...args]).ended).toMatchObject({ exit: 0 });
}
