// Sends the editor what it is to show: diagnostics, messages, and the notifications for a rich client.
import { MessageType, ShowMessageNotification, type Connection } from 'vscode-languageserver';
import type { ProjectStatus, ViewUpdate } from '../daemon/editors/view.ts';
import { diagnosticsOf } from './diagnostics.ts';
import type { ProjectView } from './project-view.ts';
import type { Notifications, ServerStatus } from './protocol.ts';
import { gutterMarks, testFileResults } from './rich-client.ts';

export interface ClientTraits {
  isRich: boolean;
  refreshesLenses: boolean;
}

const NO_STATUS: ProjectStatus = { problems: [] };

export class Display {
  readonly #connection: Connection;
  readonly #project: ProjectView;
  readonly #client: ClientTraits;
  /** By file, where its diagnostics were last sent and what they were, if it has any. */
  readonly #published = new Map<string, { uri: string; json: string }>();
  /** `link` says why there is no daemon. */
  #statuses = { tests: NO_STATUS, evidence: NO_STATUS, link: NO_STATUS };
  #said = new Set<string>();
  #daemon: ServerStatus['daemon'] = 'off';

  constructor(connection: Connection, project: ProjectView, client: ClientTraits) {
    this.#connection = connection;
    this.#project = project;
    this.#client = client;
  }

  update<Entry>(
    view: 'tests' | 'evidence',
    entries: Map<string, Entry>,
    { files: all, status }: ViewUpdate<Entry>,
  ): void {
    const files = all.filter(([file]) => this.#project.shows(file));
    for (const [file, entry] of files) {
      if (entry) entries.set(file, entry);
      else entries.delete(file);
    }
    for (const [file] of files) this.showFile(file);
    if (view === 'tests' && files.length > 0)
      this.#notify('redproof/tests', () => ({
        files: files.map(([file]) => testFileResults(file, this.#project)),
      }));
    if (this.#client.refreshesLenses && files.some(([file]) => this.#project.openFiles.includes(file)))
      this.#connection.sendRequest('workspace/codeLens/refresh').catch(() => undefined);
    this.#statuses[view] = status;
    this.#showStatus();
  }

  /** Nothing that a daemon said counts once it is gone. */
  showDaemon(state: ServerStatus['daemon']): void {
    this.#daemon = state;
    if (state === 'running') this.#statuses.link = NO_STATUS;
    if (state !== 'off') return this.#showStatus();
    for (const view of ['tests', 'evidence'] as const) {
      const entries: Map<string, unknown> = this.#project[view];
      this.update(view, entries, {
        files: [...entries.keys()].map((file) => [file, null]),
        status: NO_STATUS,
      });
    }
  }

  showRefusal({ message, next }: { message: string; next: string }): void {
    this.#statuses.link = { problems: [{ reason: message, next, blocks: true }] };
    this.#showStatus();
  }

  showFile(file: string): void {
    const view = this.#project.of(file);
    const { uri, document } = view;
    const diagnostics = diagnosticsOf(view, this.#project);
    const [last, json] = [this.#published.get(file), JSON.stringify(diagnostics)];
    // An editor may spell the address of an open document in its own way.
    if (last && last.uri !== uri) void this.#connection.sendDiagnostics({ uri: last.uri, diagnostics: [] });
    // An editor moves marks as the user types, so each version of a document gets them anew.
    const sent = `${document?.version} ${json}`;
    if (diagnostics.length > 0 ? last?.uri !== uri || last.json !== sent : last?.uri === uri)
      void this.#connection.sendDiagnostics({ uri, version: document?.version, diagnostics });
    if (diagnostics.length > 0) this.#published.set(file, { uri, json: sent });
    else this.#published.delete(file);
    if (document) this.#notify('redproof/lines', () => ({ uri, lines: gutterMarks(view) }));
  }

  /** Says each problem once, for as long as it lasts. */
  #showStatus(): void {
    const all = Object.values(this.#statuses).flatMap(({ problems }) => problems);
    const problems = [...new Map(all.map((problem) => [problem.reason, problem])).values()];
    for (const { reason, next, blocks } of problems)
      if (!this.#said.has(reason))
        say(this.#connection, blocks ? MessageType.Error : MessageType.Log, `${reason} ${next}`);
    this.#said = new Set(problems.map(({ reason }) => reason));
    this.#notify('redproof/status', () => {
      const mutants = this.#project.openFiles.flatMap(
        (file) => this.#project.evidence.get(file)?.source?.mutants ?? [],
      );
      const survivors = mutants.filter(({ state }) => state === 'survived').length;
      return { ...this.#statuses.tests, problems, daemon: this.#daemon, survivors };
    });
  }

  #notify<Name extends keyof Notifications>(name: Name, params: () => Notifications[Name]): void {
    if (this.#client.isRich) void this.#connection.sendNotification(name, params());
  }
}

/** A message that needs no answer. One of the type `Log` goes to the editor's log alone. */
export function say(connection: Connection, type: MessageType, text: string): void {
  if (type === MessageType.Log) connection.console.log(text);
  else void connection.sendNotification(ShowMessageNotification.type, { type, message: `Redproof: ${text}` });
}
