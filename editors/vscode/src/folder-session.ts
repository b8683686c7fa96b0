// One workspace folder's language server, with the views that it feeds.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import * as vscode from 'vscode';
import { ExecuteCommandRequest, LanguageClient, State } from 'vscode-languageclient/node';
import type { Commands, InitializationOptions, Notifications } from '../../../src/lsp/protocol.ts';
import { Badges } from './badges.ts';
import { Gutter } from './gutter.ts';
import { StatusItem } from './status-item.ts';
import { TestingView } from './testing-view.ts';

const DOCUMENTS = '**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,json}';

/** The script of the `redproof` that the settings name, or else of the one that the folder would import. */
export function redproofProgram({ uri }: vscode.WorkspaceFolder): string | undefined {
  const given = vscode.workspace.getConfiguration('redproof', uri).get<string>('packagePath');
  const folders = given
    ? [resolve(uri.fsPath, given)]
    : (createRequire(join(uri.fsPath, 'package.json')).resolve.paths('redproof') ?? []).map((one) =>
        join(one, 'redproof'),
      );
  for (const folder of folders) {
    try {
      const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as {
        bin: { redproof: string };
      };
      return join(folder, bin.redproof);
    } catch {
      if (given)
        void vscode.window.showErrorMessage(
          `The setting redproof.packagePath names no redproof package: ${folder}`,
        );
    }
  }
  return undefined;
}

export class FolderSession {
  readonly #client: LanguageClient;
  readonly #views: vscode.Disposable[];

  constructor(folder: vscode.WorkspaceFolder, program: string, others: vscode.WorkspaceFolder[]) {
    const node = vscode.workspace.getConfiguration('redproof', folder).get('nodePath', 'node');
    const client = (this.#client = new LanguageClient(
      'redproof',
      'Redproof',
      { command: node, args: [program, 'lsp', '--stdio'], options: { cwd: folder.uri.fsPath } },
      {
        workspaceFolder: folder,
        // The project may reach beyond the folder. The server ignores the documents that are not its own.
        documentSelector: [{ scheme: 'file', pattern: DOCUMENTS }],
        initializationOptions: {
          trust: vscode.workspace.isTrusted,
          richClient: true,
          otherFolders: others.map(({ uri }) => uri.toString()),
        } satisfies InitializationOptions,
      },
    ));
    const testing = new TestingView(folder, (testFiles) => this.execute('redproof.run', { testFiles }));
    const [badges, gutter, statusItem] = [new Badges(), new Gutter(), new StatusItem(folder)];
    this.#views = [testing, badges, gutter, statusItem];

    const on = <Name extends keyof Notifications>(
      name: Name,
      handler: (params: Notifications[Name]) => void,
    ): unknown => client.onNotification(name, handler);
    on('redproof/status', (status) => statusItem.show(status));
    on('redproof/lines', (lines) => gutter.show(lines));
    on('redproof/tests', ({ files }) => {
      testing.show(files);
      badges.show(files);
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) for (const view of [testing, badges, gutter, statusItem]) view.clear();
    });
  }

  start(): Promise<void> {
    return this.#client.start();
  }

  async execute<Name extends keyof Commands>(command: Name, argument: Commands[Name]): Promise<void> {
    await this.#client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] });
  }

  /** A daemon that the server started may take some seconds to end its runs. */
  async close(): Promise<void> {
    try {
      await this.#client.dispose(10_000);
    } finally {
      for (const view of this.#views) view.dispose();
    }
  }
}
