// Keeps the daemon from running a test file again and again without an edit.
import { join, posix } from 'node:path';
import type { Check } from '../../freshness/check/checker.ts';
import type { StoredRun } from '../../freshness/steps.ts';
import type { TestFileState } from '../../freshness/results/project-snapshot.ts';
import { fileDigest, folderDigest, membersOf } from '../../project/digests.ts';
import { staysInside } from '../../project/paths.ts';

/** A test that keeps changing its own inputs is held after this many runs. */
const MOST_RUNS = 3;
const MOST_WRITTEN = 10_000;
/** A program that a test started may go on writing this long after the run. */
export const AFTERMATH_MS = 1_000;

interface Tried {
  /** How many runs in a row were due only to what tests had written. */
  runs: number;
  /**
   * The digest of the test file when it crashed. A crash leaves no record that could say when to
   * try again.
   */
  crashedAt?: string;
  /** For a held test that may read any file: the digest of the project as the tests left it. */
  left?: string;
}

/** Decides which results that are not current are worth another run, so that nothing runs in a loop. */
export class Attempts {
  readonly #root: string;
  readonly #tried = new Map<string, Tried>();
  /** What each path held just after a test wrote it. */
  readonly #written = new Map<string, string>();

  #lastWriteAt = 0;

  constructor(root: string) {
    this.#root = root;
  }

  isDue(fileState: TestFileState, check: Check): boolean {
    if (check.freshness === 'current' || this.heldBy(fileState, check) !== undefined) return false;
    const { crashedAt } = this.#tried.get(fileState.key) ?? {};
    return crashedAt !== this.#stateOf(fileState.file) || check.changes.length > 0 || !check.doubt;
  }

  /**
   * Returns the file that a held test keeps changing, or undefined once someone else edits one of
   * the test's inputs.
   */
  heldBy({ key }: TestFileState, check: Check): string | undefined {
    const tried = this.#tried.get(key);
    if (!tried || tried.runs < MOST_RUNS) return undefined;
    const trees = check.changes.flatMap(({ input, now }) => (input.kind === 'tree' ? [now] : [])).join();
    if (tried.left === undefined || Date.now() - this.#lastWriteAt < AFTERMATH_MS) tried.left = trees;
    if (trees === tried.left) return this.#selfCause(check);
    tried.runs = 0;
    return undefined;
  }

  /** Records a finished run. `before` is the check that made it due. */
  stored({ key, file }: TestFileState, before: Check, { record, facts }: StoredRun): void {
    const { doubt } = record;
    const runs = (this.#tried.get(key)?.runs ?? 0) + 1;
    const crashed = doubt !== undefined && doubt.code !== 'changed-while-running';
    this.#tried.set(key, {
      runs: this.#wasWritten(before) ? runs : 1,
      crashedAt: crashed ? this.#stateOf(file) : undefined,
    });

    const written = (facts?.inputs.observations ?? []).flatMap((seen) =>
      seen.kind === 'written' ? [seen.path] : [],
    );
    // A program that reports nothing may have written what changed.
    const isBlind = record.inputs.some(({ widened }) => widened === 'unrecorded-process');
    if (isBlind && doubt?.key !== undefined) written.push(doubt.key);
    if (written.some(staysInside)) this.#lastWriteAt = Date.now();
    if (this.#written.size > MOST_WRITTEN) this.#written.clear();
    for (const path of new Set(written.filter(staysInside).flatMap((one) => [one, posix.dirname(one)])))
      this.#written.set(path, this.#stateOf(path));
  }

  /** At the periodic rescan, each crash gets one more try. */
  forgetCrashes(): void {
    for (const tried of this.#tried.values()) tried.crashedAt = undefined;
  }

  keepOnly(keys: ReadonlySet<string>): void {
    for (const key of this.#tried.keys()) if (!keys.has(key)) this.#tried.delete(key);
  }

  #selfCause(check: Check): string | undefined {
    const causes = causesIn(check);
    return causes.every((path) => this.#written.get(path) === this.#stateOf(path)) ? causes[0] : undefined;
  }

  #wasWritten(check: Check): boolean {
    const causes = causesIn(check);
    return causes.length > 0 && causes.every((path) => this.#written.has(path));
  }

  #stateOf(file: string): string {
    const path = join(this.#root, file);
    const digest = fileDigest(path);
    return digest === 'folder' ? folderDigest(membersOf(path)) : digest;
  }
}

function causesIn({ changes, doubt }: Check): string[] {
  const moving = doubt?.code === 'changed-while-running' ? doubt.key : undefined;
  const changed = changes.filter(({ input }) => moving === undefined || input.kind !== 'tree');
  return [...(moving === undefined ? [] : [moving]), ...changed.map(({ input }) => input.key)];
}
