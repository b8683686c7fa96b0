// The error that says why Redproof cannot answer, and the list of its codes.
import type { ProblemKind } from './problem.ts';

/** Programs read these codes in JSON answers, so a code is never renamed. */
export type RefusalCode =
  // The command line and the settings
  | 'usage'
  | 'no-project'
  | 'bad-settings'
  | 'unknown-path'
  | 'unknown-id'
  | 'unknown-test'
  | 'unknown-workspace'
  // Runners
  | 'runner-not-installed'
  | 'unsupported-runner'
  | 'unsupported-version'
  | 'unknown-option'
  | 'config-failed'
  | 'executor-lost'
  | 'canary-disagreed'
  // Named defects and mutants
  | 'no-definitions'
  | 'too-many-definitions'
  | 'needs-test'
  | 'source-changed'
  | 'cannot-save'
  // Git and the checkouts of `verify`
  | 'no-git'
  | 'no-repository'
  | 'no-commits'
  | 'no-base'
  | 'no-merge-base'
  | 'root-commit'
  | 'shallow-clone'
  | 'unknown-ref'
  | 'git-failed'
  | 'prepare-failed'
  | 'cannot-change-build'
  // Shards
  | 'bad-shard'
  | 'missing-shard'
  | 'repeated-shard'
  | 'mismatched-shard'
  // GitHub
  | 'no-github'
  | 'no-pull-request'
  | 'github-failed'
  | 'github-rate-limit'
  | 'github-read-only'
  // The daemon
  | 'no-daemon'
  | 'not-trusted'
  | 'bad-request'
  | 'daemon-impostor'
  | 'daemon-lost'
  | 'daemon-silent'
  | 'daemon-version'
  | 'socket-path-too-long'
  | 'unsafe-socket-folder'
  // The store, the machine and Redproof itself
  | 'bad-state-dir'
  | 'newer-store'
  | 'store-unusable'
  | 'cannot-write'
  | 'disk-full'
  | 'undo-failed'
  | 'machine-fault'
  | 'interrupted'
  | 'internal-error'
  // A problem that leaves nothing to answer
  | ProblemKind;

/** Redproof cannot answer. The message gives the cause and its place; `next` says what to do. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly code: RefusalCode;
  readonly next: string;

  constructor(code: RefusalCode, message: string, next: string) {
    super(message);
    this.code = code;
    this.next = next;
  }
}

/** For work whose refusal leaves a part undecided, and does not end the command. */
export async function orRefusal<T>(work: Promise<T>): Promise<T | Refusal> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** `place` completes the sentence, as in `at /tmp`. */
export function diskFull(place: string): Refusal {
  return new Refusal(
    'disk-full',
    `The disk is full ${place}.`,
    'Make room on it, and run the command again.',
  );
}

/** Any other error is a fault of Redproof's own. */
export function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const { code, path } = (error ?? {}) as NodeJS.ErrnoException;
  if (code === 'ENOSPC' || code === 'EDQUOT')
    return diskFull(`at ${path ?? 'a folder that Redproof writes to'}`);
  return new Refusal(
    'internal-error',
    `Redproof failed unexpectedly: ${error instanceof Error ? error.message : String(error)}`,
    'Run it again with REDPROOF_DEBUG=1 for a stack trace, and report that as a bug.',
  );
}
