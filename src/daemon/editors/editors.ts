// The daemon's work for editors: knows their open files, has the mutants of those tried, and feeds them the views.
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Context } from '../../experiment/context.ts';
import { ProjectSnapshot } from '../../freshness/results/project-snapshot.ts';
import { Notifier } from '../../model/notifier.ts';
import { refusalOf } from '../../model/refusal.ts';
import { fileDigest } from '../../project/digests.ts';
import { readStore } from '../../store/access.ts';
import type { Store } from '../../store/store.ts';
import type { Daemon } from '../daemon.ts';
import { AFTERMATH_MS } from '../scheduling/attempts.ts';
import type { Resumable } from '../scheduling/client-work.ts';
import { evidenceView, type TracedSource } from './evidence-view.ts';
import { feedOf, type FeedParts } from './feed.ts';
import { lineFacts } from './line-facts.ts';
import { tryOpenMutants } from './open-mutants.ts';
import { OpenSources } from './open-sources.ts';
import { Scripts } from './scripts.ts';
import { testsView } from './tests-view.ts';
import type { EvidenceEntry, LineFacts, TestsEntry, ViewUpdate } from './view.ts';

/** One spare worker runs the test file at a save, and one its mutants. */
const SPARES = 2;
/** While tests run, or mutants that nobody is waiting for, the view of the evidence is made only this often. */
const EVIDENCE_PAUSE_MS = 1_000;
const MOST_FOLLOW_UPS = 3;

/** What the editors have open, and what of the project a view is made from. */
type Look<Seen> = (seen: {
  context: Context;
  store: Store;
  snapshot: ProjectSnapshot;
  open: string[];
}) => Promise<Seen>;

/** A client is known by the signal of its connection, and forgotten when that aborts. */
export class Editors {
  readonly #daemon: Daemon;
  /** The client that spoke last comes last. */
  readonly #open = new Map<AbortSignal, readonly string[]>();
  readonly #testsChanged = new Notifier();
  readonly #evidenceChanged = new Notifier();
  readonly #testFeeds = new WeakMap<AbortSignal, ReturnType<typeof feedOf<TestsEntry>>>();
  readonly #evidenceFeeds = new WeakMap<AbortSignal, ReturnType<typeof feedOf<EvidenceEntry>>>();
  readonly #scripts = new Scripts();
  readonly #openSources = new OpenSources();
  #latest = { tests: new Map<string, TestsEntry>(), traced: [] as TracedSource[] };
  #evidenceMadeAt = 0;
  /** Stops the round of mutants that is under way. */
  #round: AbortController | undefined;
  #roundEndedAt = 0;
  #editedInRound = false;
  /** The digests of the open files when the latest round got its turn. */
  #textsOfRound: string | undefined;
  /** How many rounds in a row were begun for edits that tests may have made. */
  #followUps = 0;

  constructor(daemon: Daemon) {
    this.#daemon = daemon;
    daemon.scheduler.changed.listen(() => this.#viewsChanged());
    daemon.edited.listen(() => {
      this.#openSources.noteEdit();
      this.#followEdit();
    });
  }

  /** `files` are all that the client has open, the latest first. With `saved`, it has just written the first. */
  open(client: AbortSignal, files: readonly string[], saved: boolean): void {
    if (!this.#open.delete(client)) client.addEventListener('abort', () => this.#forget(client));
    this.#open.set(client, files);
    const { scheduler } = this.#daemon;
    scheduler.keepSpares(SPARES);
    // The editor's word comes sooner than the watcher's.
    if (saved) scheduler.wake(files.slice(0, 1));
    else this.#viewsChanged();
    scheduler.interruptOwnWork('An editor came first.');
    this.#followUps = 0;
    void this.#beginRound();
  }

  nextTests(client: AbortSignal): Promise<ViewUpdate<TestsEntry>> {
    const make = this.#looking(async (seen) => {
      const view = await testsView({ ...seen, scheduler: this.#daemon.scheduler, scripts: this.#scripts });
      this.#latest.tests = view.files;
      return view;
    });
    return nextOf(this.#testFeeds, client, { changed: this.#testsChanged, make });
  }

  nextEvidence(client: AbortSignal): Promise<ViewUpdate<EvidenceEntry>> {
    const make = this.#looking(async (seen) => {
      const chosen = await this.#openSources.choose(seen.context, seen.snapshot, seen.open);
      const view = evidenceView({ ...seen, chosen });
      [this.#latest.traced, this.#evidenceMadeAt] = [view.traced, Date.now()];
      this.#openSources.noteResults(view.results);
      return view;
    });
    // The view of the tests goes out first.
    const ready = (): Promise<void> => this.#afterRunningTests().then(() => nextTurn());
    return nextOf(this.#evidenceFeeds, client, { changed: this.#evidenceChanged, ready, make });
  }

  /** Null unless the latest view of the evidence is of the file's text with this digest. */
  line({ file, digest, line }: { file: string; digest: string; line: number }): LineFacts | null {
    const traced = this.#latest.traced.find(({ source }) => source.file === file && source.digest === digest);
    return traced ? lineFacts(traced, line, this.#latest.tests) : null;
  }

  #openFiles(): string[] {
    return [...new Set([...this.#open.values()].toReversed().flat())];
  }

  #looking<Seen>(look: Look<Seen>): () => Promise<Seen> {
    return async () => {
      const context = this.#daemon.context();
      return readStore(context, async (store) => {
        const snapshot = await ProjectSnapshot.take(context, store);
        const present = new Set(snapshot.checker.files());
        return look({
          context,
          store,
          snapshot,
          open: this.#openFiles().filter((file) => present.has(file)),
        });
      });
    };
  }

  async #afterRunningTests(): Promise<void> {
    const { scheduler } = this.#daemon;
    if (scheduler.describe().running.length === 0 || this.#isEvidenceOld()) return;
    const limit = AbortSignal.timeout(EVIDENCE_PAUSE_MS);
    while (scheduler.describe().running.length > 0 && !limit.aborted) await scheduler.changed.next(limit);
  }

  #isEvidenceOld(): boolean {
    return Date.now() - this.#evidenceMadeAt > EVIDENCE_PAUSE_MS;
  }

  #viewsChanged(): void {
    this.#testsChanged.notify();
    this.#evidenceChanged.notify();
  }

  #forget(client: AbortSignal): void {
    this.#open.delete(client);
    if (this.#open.size > 0) return void this.#beginRound();
    this.#round?.abort(new Error('The editor has left.'));
    this.#daemon.scheduler.keepSpares(1);
  }

  /** Any edit may outdate verdicts, whoever made it. Tests that write files must not begin rounds for ever. */
  #followEdit(): void {
    // A scheduler that pauses for a command tells of no change.
    if (this.#daemon.scheduler.describe().activity === 'paused for a command') this.#viewsChanged();
    const isOpenFileEdited = this.#textsOfRound !== undefined && this.#textsOfRound !== this.#openTexts();
    const mayFollow = this.#followUps < MOST_FOLLOW_UPS;
    if (this.#round && !(isOpenFileEdited && mayFollow)) return void (this.#editedInRound = true);
    // What the tests of a round write is undone by its end.
    const mayBeOwn = this.#round || (!isOpenFileEdited && Date.now() - this.#roundEndedAt < AFTERMATH_MS);
    if (mayBeOwn && !mayFollow) return;
    this.#followUps = mayBeOwn ? this.#followUps + 1 : 0;
    void this.#beginRound();
  }

  #openTexts(): string {
    return this.#openFiles()
      .map((file) => fileDigest(join(this.#daemon.root, file)))
      .join();
  }

  async #beginRound(): Promise<void> {
    this.#round?.abort(new Error('A file was saved, opened or closed.'));
    this.#textsOfRound = undefined;
    if (this.#openFiles().length === 0) return;
    const round = (this.#round = new AbortController());
    const work: Resumable = (turn, onAdvance) => {
      [this.#editedInRound, this.#textsOfRound] = [false, this.#openTexts()];
      const onStored = (isAwaited: boolean): void => {
        onAdvance();
        if (isAwaited || this.#isEvidenceOld()) this.#evidenceChanged.notify();
      };
      const [context, openSources] = [this.#daemon.context(), this.#openSources];
      return tryOpenMutants(turn, { context, openSources, open: this.#openFiles(), onStored });
    };
    try {
      await this.#daemon.scheduler.workFor(work, round.signal, { isOptional: true });
    } catch (error) {
      if (!round.signal.aborted)
        this.#daemon.log(`No result from the mutants of the open files: ${refusalOf(error).message}`);
    }
    if (this.#round !== round) return;
    [this.#round, this.#roundEndedAt] = [undefined, Date.now()];
    if (this.#editedInRound && !round.signal.aborted) this.#followEdit();
  }
}

async function nextOf<Entry>(
  feeds: WeakMap<AbortSignal, ReturnType<typeof feedOf<Entry>>>,
  client: AbortSignal,
  parts: FeedParts<Entry>,
): Promise<ViewUpdate<Entry>> {
  const feed = feeds.get(client) ?? feedOf(parts, client);
  feeds.set(client, feed);
  return (await feed.next()).value;
}
