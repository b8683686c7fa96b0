// The language server's connections to the daemon: starts or joins it after trust, and follows its views.
import pLimit from 'p-limit';
import type { CommonOptions } from '../commands/shared/context.ts';
import type { DaemonMethods, ParamsOf } from '../commands/shared/daemon-methods.ts';
import { startForNow, trustListingOf } from '../commands/start.ts';
import type { EvidenceEntry, LineFacts, TestsEntry, ViewUpdate } from '../daemon/editors/view.ts';
import type { DaemonInUse } from '../daemon/launch.ts';
import { Client } from '../daemon/socket/client.ts';
import type { TrustListing } from '../daemon/trust.ts';
import { Refusal, refusalOf } from '../model/refusal.ts';
import type { FileView } from './project-view.ts';
import type { ServerStatus } from './protocol.ts';

export interface LinkListener {
  trust(listing: TrustListing): Promise<boolean>;
  /** The latest first. */
  openFiles(): string[];
  onState(): void;
  onTests(update: ViewUpdate<TestsEntry>): void;
  onEvidence(update: ViewUpdate<EvidenceEntry>): void;
  /** The daemon could not be started. */
  onRefused(refusal: Refusal): void;
  onLost(): void;
}

type DaemonClient = Client<DaemonMethods>;

export class DaemonLink {
  state: ServerStatus['daemon'] = 'off';
  readonly #options: CommonOptions & { root: string };
  readonly #listener: LinkListener;
  /** The daemon bounds the requests that wait for an answer. */
  readonly #inTurn = pLimit(1);
  /** One for requests, and one for each view, since a view's request is answered only at the next change. */
  #clients: DaemonClient[] = [];
  #daemon: DaemonInUse | undefined;
  /** The listing that the user has agreed to, as JSON. */
  #trusted: string | undefined;
  /** What a save does while no daemon is linked. A daemon that has ended may have been stopped on purpose. */
  #atSave: 'nothing' | 'start' | 'join' = 'nothing';
  #isClosed = false;

  constructor(options: CommonOptions & { root: string }, listener: LinkListener) {
    this.#options = options;
    this.#listener = listener;
  }

  /** Asks for trust, and then starts the daemon or joins the running one. */
  start(): Promise<void> {
    return this.#link(async () => {
      this.#atSave = 'start';
      // Even a running daemon executes more for an editor than it did before.
      if (!(await this.#trusts(await trustListingOf(this.#options)))) return;
      this.#daemon = await startForNow({ ...this.#options, trust: (listing) => this.#trusts(listing) });
      await this.#connect();
    });
  }

  tellOpenFiles(saved: boolean): void {
    if (this.state === 'running') void this.#ask('editor-open', { files: this.#listener.openFiles(), saved });
    else if (saved && this.#atSave === 'start') void this.start();
    else if (saved && this.#atSave === 'join') void this.#link(() => this.#connect());
  }

  /** `line` is the editor's. Null if nothing is known of it. */
  async lineFacts({ file, evidence }: FileView, editorLine: number): Promise<LineFacts | null> {
    const [digest, line] = [evidence?.source?.digest, evidence?.placement.daemonLine(editorLine)];
    return digest === undefined || line === undefined
      ? null
      : this.#ask('editor-line', { file, digest, line });
  }

  /** For long work, which gets a connection of its own. Rejects with a `Refusal`. */
  async askApart<Name extends 'accept' | 'repair' | 'editor-run'>(
    request: Name,
    params: ParamsOf<Name>,
  ): Promise<DaemonMethods[Name]['answer']> {
    const client =
      this.state === 'running' ? await Client.connect<DaemonMethods>(this.#options.root) : undefined;
    if (!client)
      throw new Refusal('no-daemon', 'The editor has no daemon.', 'Use the command redproof.start.');
    return client.ask(request, params).finally(() => client.close());
  }

  /** Resolves once a daemon that this link started is gone. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#disconnect();
    await this.#daemon?.release?.();
  }

  /** Asks again if there is more to trust than before, such as a new config. */
  async #trusts(listing: TrustListing): Promise<boolean> {
    const json = JSON.stringify(listing);
    if (json === this.#trusted || (await this.#listener.trust(listing))) this.#trusted = json;
    else this.#atSave = 'nothing';
    return json === this.#trusted;
  }

  async #link(connect: () => Promise<void>): Promise<void> {
    if (this.state !== 'off' || this.#isClosed) return;
    this.state = 'starting';
    this.#listener.onState();
    await connect().catch((error: unknown) => this.#listener.onRefused(refusalOf(error)));
    this.state = this.#clients.length > 0 ? 'running' : 'off';
    this.#listener.onState();
  }

  async #connect(): Promise<void> {
    const connect = (): Promise<DaemonClient | undefined> =>
      Client.connect<DaemonMethods>(this.#options.root);
    const [control, tests, evidence] = await Promise.all([connect(), connect(), connect()]);
    if (!control || !tests || !evidence)
      return [control, tests, evidence].forEach((client) => client?.close());
    const clients = (this.#clients = [control, tests, evidence]);
    [this.state, this.#atSave] = ['running', 'join'];
    this.tellOpenFiles(false);
    const follow = async (next: () => Promise<unknown>): Promise<void> => {
      for (;;) await next();
    };
    void Promise.race([
      follow(async () => this.#listener.onTests(await tests.ask('editor-tests', {}))),
      follow(async () => this.#listener.onEvidence(await evidence.ask('editor-evidence', {}))),
    ]).catch((error: unknown) => {
      if (this.#clients !== clients) return;
      this.#disconnect();
      const refusal = refusalOf(error);
      this.#listener.onState();
      if (refusal.code === 'daemon-lost') this.#listener.onLost();
      else this.#listener.onRefused(refusal);
    });
  }

  /** Null without a daemon. The views tell of one that is lost. */
  #ask<Name extends 'editor-open' | 'editor-line'>(
    request: Name,
    params: ParamsOf<Name>,
  ): Promise<DaemonMethods[Name]['answer'] | null> {
    return this.#inTurn(async () => (await this.#clients[0]?.ask(request, params).catch(() => null)) ?? null);
  }

  #disconnect(): void {
    for (const client of this.#clients) client.close();
    [this.#clients, this.state] = [[], 'off'];
  }
}
