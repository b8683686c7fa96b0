// An editor for tests: speaks to the built language server, and remembers what it was told.
import { pathToFileURL } from 'node:url';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { onTestFinished } from 'vitest';
import {
  createMessageConnection,
  type CodeAction,
  type CodeLens,
  type Diagnostic,
  type Hover,
  type MessageConnection,
  type PublishDiagnosticsParams,
  type ShowMessageParams,
} from 'vscode-languageserver/node';
import type { InitializationOptions } from '../../src/lsp/protocol.ts';
import { Notifier } from '../../src/model/notifier.ts';
import { startNode, type Started } from './child.ts';
import { ownSockets } from './daemon.ts';
import { CLI, type Project } from './project.ts';

const WAIT_LIMIT_MS = 60_000;

export class Editor {
  readonly server: Started;
  /** Each message and question, in order. */
  readonly messages: string[] = [];
  /** The button that the user presses at a question. */
  answer: string | undefined;
  readonly #project: Project;
  readonly #connection: MessageConnection;
  readonly #diagnostics = new Map<string, Diagnostic[]>();
  readonly #told = new Notifier();
  #version = 1;

  static async open(
    project: Project,
    files: string[],
    options: InitializationOptions = { trust: true },
    folder = '',
  ): Promise<Editor> {
    const editor = new Editor(project);
    await editor.#connection.sendRequest('initialize', {
      processId: process.pid,
      rootUri: editor.uriOf(folder),
      capabilities: { workspace: { codeLens: { refreshSupport: true } } },
      initializationOptions: options,
    });
    await editor.#connection.sendNotification('initialized', {});
    for (const file of files) editor.openFile(file);
    return editor;
  }

  private constructor(project: Project) {
    ownSockets(project);
    this.#project = project;
    this.server = startNode([CLI, 'lsp', '--stdio'], project.root, project.env);
    const { child, ended } = this.server;
    onTestFinished(async () => {
      child.kill('SIGTERM');
      await ended;
    });
    // The standard output has been decoded as text, and the protocol counts bytes.
    const connection = (this.#connection = createMessageConnection(
      child.stdout.pipe(new PassThrough()),
      child.stdin,
    ));
    const hear = ({ message }: ShowMessageParams): void => (this.messages.push(message), this.#told.notify());
    connection.onNotification('window/showMessage', hear);
    connection.onRequest('window/showMessageRequest', (params: ShowMessageParams) => {
      hear(params);
      return this.answer ? { title: this.answer } : null;
    });
    connection.onRequest('workspace/codeLens/refresh', () => this.#told.notify());
    connection.onNotification(
      'textDocument/publishDiagnostics',
      ({ uri, diagnostics }: PublishDiagnosticsParams) => {
        this.#diagnostics.set(uri, diagnostics);
        this.#told.notify();
      },
    );
    connection.listen();
  }

  uriOf(file: string): string {
    return pathToFileURL(join(this.#project.root, file)).href;
  }

  openFile(file: string): void {
    const textDocument = {
      uri: this.uriOf(file),
      languageId: 'javascript',
      version: 1,
      text: this.#project.read(file),
    };
    void this.#connection.sendNotification('textDocument/didOpen', { textDocument });
  }

  /** Changes the editor's text, and not the file. */
  type(file: string, text: string): void {
    const textDocument = { uri: this.uriOf(file), version: ++this.#version };
    void this.#connection.sendNotification('textDocument/didChange', {
      textDocument,
      contentChanges: [{ text }],
    });
  }

  save(file: string, text: string): void {
    this.type(file, text);
    this.#project.write({ [file]: text });
    void this.#connection.sendNotification('textDocument/didSave', {
      textDocument: { uri: this.uriOf(file) },
    });
  }

  replace(file: string, old: string, text: string): void {
    this.save(file, this.#project.read(file).replace(old, text));
  }

  marks(file: string, code?: string): Diagnostic[] {
    return (this.#diagnostics.get(this.uriOf(file)) ?? []).filter(
      (mark) => mark.code === (code ?? mark.code),
    );
  }

  /** Each mark of every file, as `file:line code`, with lines from 1. */
  allMarks(): string[] {
    const folder = `${this.uriOf('')}/`;
    return [...this.#diagnostics]
      .flatMap(([uri, marks]) =>
        marks.map(({ range, code }) => `${uri.replace(folder, '')}:${range.start.line + 1} ${code}`),
      )
      .toSorted();
  }

  /** Checks again whenever the server says something. */
  async until(holds: () => unknown): Promise<void> {
    const limit = AbortSignal.timeout(WAIT_LIMIT_MS);
    for (let told = this.#told.next(limit); !(await holds()); told = this.#told.next(limit)) {
      if (limit.aborted)
        throw new Error(
          `Never saw ${String(holds)}, but ${JSON.stringify([this.allMarks(), this.messages])}`,
        );
      await told;
    }
  }

  async lenses(file: string): Promise<string[]> {
    const lenses = await this.#ask<CodeLens[]>('codeLens', file, {});
    return lenses.map(({ range, command }) => `${range.start.line + 1}: ${command?.title}`);
  }

  /** `line` starts at 1. */
  async hover(file: string, line: number): Promise<string | undefined> {
    const hover = await this.#ask<Hover | null>('hover', file, {
      position: { line: line - 1, character: 0 },
    });
    return (hover?.contents as { value: string } | undefined)?.value;
  }

  actions(file: string, line: number): Promise<CodeAction[]> {
    const start = { line: line - 1, character: 0 };
    return this.#ask('codeAction', file, { range: { start, end: start }, context: { diagnostics: [] } });
  }

  /** Runs the command of the code action whose title matches. */
  async choose(file: string, line: number, title: RegExp): Promise<void> {
    const actions = await this.actions(file, line);
    const command = actions.find((action) => title.test(action.title))?.command;
    if (!command) throw new Error(`No ${title} among ${actions.map((action) => action.title).join('; ')}`);
    await this.#connection.sendRequest('workspace/executeCommand', command);
  }

  async shutDown(): Promise<void> {
    await this.#connection.sendRequest('shutdown');
    await this.#connection.sendNotification('exit');
    await this.server.ended;
  }

  #ask<Answer>(method: string, file: string, params: object): Promise<Answer> {
    return this.#connection.sendRequest(`textDocument/${method}`, {
      textDocument: { uri: this.uriOf(file) },
      ...params,
    });
  }
}
