// The `wait` command: waits until the daemon has current results for some files.
import { join } from 'node:path';
import type { Daemon } from '../daemon/daemon.ts';
import type { Context } from '../experiment/context.ts';
import type { Problem } from '../model/problem.ts';
import { Refusal } from '../model/refusal.ts';
import { fileDigest } from '../project/digests.ts';
import { spellingsOf } from '../project/given-path.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';
import { askDaemon } from './shared/hand-over.ts';
import type { ResultsData } from './shared/results.ts';
import { storedResults } from './status.ts';
import { wholeNumber } from './shared/usage.ts';

export const MAX_WAIT_FILES = 1_000;
export const DEFAULT_WAIT_S = 100;
export const MAX_WAIT_S = 3_600;

export interface WaitOptions extends CommonOptions {
  /** Wait for the tests that depend on these. By default, for the whole project. */
  paths?: string[];
  /** In seconds: 100 by default, and at most 3,600. */
  limit?: number;
}

export type WaitAnswer = Answer<'wait', ResultsData & { outcome: 'settled' | 'superseded' | 'unsettled' }>;

/**
 * Problems that keep a workspace's test files from being listed, so that some tests may be unknown.
 */
const LISTING_PROBLEMS: ReadonlySet<Problem['kind']> = new Set([
  'not-listed',
  'untrusted-config',
  'config-failed',
  'executor-lost',
  'runner-not-installed',
  'unsupported-version',
  'canary-disagreed',
  'unknown-option',
]);

/** Waits until the daemon has current results for the files as they are at the call. */
export async function wait(options: WaitOptions = {}): Promise<WaitAnswer> {
  limitOf(options);
  return askDaemon('wait', options, contextOf(options));
}

export async function waitHere(options: WaitOptions, context: Context, daemon: Daemon): Promise<WaitAnswer> {
  const over = new AbortController();
  const end = (): void => over.abort();
  const timer = setTimeout(end, limitOf(options) * 1_000);
  context.signal.addEventListener('abort', end);
  const digests = (): string =>
    (options.paths ?? []).map((path) => fileDigest(join(context.root, spellingsOf(path, context)[0]))).join();
  const digestsAtStart = digests();
  void (async () => {
    while (!over.signal.aborted && digests() === digestsAtStart) await daemon.edited.next(over.signal);
    end();
  })();

  try {
    for (let idleScans = 0; ;) {
      const now = { ...context, settings: daemon.context().settings };
      const results = await storedResults('wait', { paths: options.paths ?? [] }, now, daemon);
      const ended = (outcome: WaitAnswer['outcome']): WaitAnswer =>
        answer('wait', { outcome, ...results, gates: results.gates || outcome !== 'settled' });
      const { notCurrent, problems } = results;
      if (digests() !== digestsAtStart) return ended('superseded');
      if (notCurrent.length === 0 && !problems.some(({ kind }) => LISTING_PROBLEMS.has(kind)))
        return ended('settled');
      // Give up only after two scans in a row found nothing to run, because one such scan may have
      // raced with an edit.
      if (over.signal.aborted || idleScans > 1 || problems.some(({ kind }) => kind === 'held'))
        return ended('unsettled');
      const { ran } = await daemon.scheduler.attend(
        { paths: results.filter?.paths, workspace: context.workspace },
        over.signal,
      );
      idleScans = ran ? 0 : idleScans + 1;
    }
  } finally {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', end);
    end();
  }
}

function limitOf({ paths = [], limit }: WaitOptions): number {
  if (paths.length > MAX_WAIT_FILES)
    throw new Refusal(
      'usage',
      '`wait` was given more files than the limit of 1,000.',
      'Name their folder, or no file at all.',
    );
  return wholeNumber('limit', limit, 0, MAX_WAIT_S) ?? DEFAULT_WAIT_S;
}
