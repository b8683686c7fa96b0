// The extension's entry: keeps one language server for each workspace folder, and routes the commands.
import * as vscode from 'vscode';
import type { Commands } from '../../../src/lsp/protocol.ts';
import { FolderSession, redproofProgram } from './folder-session.ts';

const sessions = new Map<vscode.WorkspaceFolder, FolderSession>();
let lastRestart = Promise.resolve();

/** VS Code calls this only in a trusted workspace, as the manifest asks. */
export function activate({ subscriptions }: vscode.ExtensionContext): Promise<void> {
  const handlers: { [Name in keyof Commands]: (argument: Commands[Name]) => Promise<unknown> } = {
    'redproof.start': () => (sessions.size > 0 ? send('redproof.start', {}) : restart(true)),
    'redproof.run': (argument?: Commands['redproof.run']) => send('redproof.run', argument ?? {}),
    'redproof.accept': (argument) => send('redproof.accept', argument),
    'redproof.repair': (argument) => send('redproof.repair', argument),
    'redproof.goToTest': (argument) => send('redproof.goToTest', argument),
    async 'redproof.markEquivalent'(argument) {
      const reason = await vscode.window.showInputBox({
        prompt: 'Why could no test tell this mutant from the original?',
      });
      if (reason?.trim()) await send('redproof.markEquivalent', { ...argument, reason });
    },
  };
  subscriptions.push(
    ...Object.entries(handlers).map(([name, handler]) => vscode.commands.registerCommand(name, handler)),
    vscode.commands.registerCommand('redproof.restart', () => restart(true)),
    vscode.workspace.onDidChangeWorkspaceFolders(() => restart(false)),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('redproof') && restart(false),
    ),
  );
  return restart(false);
}

export async function deactivate(): Promise<void> {
  const open = [...sessions.values()];
  sessions.clear();
  await Promise.allSettled(open.map((session) => session.close()));
}

/** Most folders do not use Redproof, so that it is missing is said only to a user who has asked for it. */
function restart(wasAsked: boolean): Promise<void> {
  return (lastRestart = lastRestart.then(async () => {
    await deactivate();
    const served = (vscode.workspace.workspaceFolders ?? []).flatMap((folder) => {
      const program = redproofProgram(folder);
      return program ? { folder, program } : [];
    });
    for (const { folder, program } of served) {
      const others = served.flatMap((one) => (one.folder === folder ? [] : one.folder));
      sessions.set(folder, new FolderSession(folder, program, others));
    }
    if (wasAsked && sessions.size === 0)
      void vscode.window.showErrorMessage(
        'Redproof is not installed here. Run `npm install --save-dev redproof`, and try again.',
      );
    // The client reports a server that does not start.
    await Promise.allSettled([...sessions.values()].map((session) => session.start()));
  }));
}

/** To the server of the argument's document, or else to all. */
function send<Name extends keyof Commands>(name: Name, argument: Commands[Name]): Promise<unknown> {
  const { uri } = argument as { uri?: string };
  const folder = uri === undefined ? undefined : vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri));
  const chosen = [...sessions].filter(([one]) => (folder ?? one).index === one.index);
  return Promise.all(chosen.map(([, session]) => session.execute(name, argument)));
}
