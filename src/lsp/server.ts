// The language server: answers an editor's requests from what the daemon says. It decides nothing.
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  CodeActionKind,
  createConnection,
  MessageType,
  ResponseError,
  LSPErrorCodes,
  TextDocuments,
  TextDocumentSyncKind,
  type Connection,
  type InitializeParams,
  type ServerCapabilities,
} from 'vscode-languageserver/node';
import type { CommonOptions } from '../commands/shared/context.ts';
import type { TrustListing } from '../daemon/trust.ts';
import { refusalOf } from '../model/refusal.ts';
import { findRoot } from '../project/root.ts';
import { trustLines } from '../report/terminal/daemon.ts';
import { PLAIN } from '../report/terminal/style.ts';
import { actionsOf, type LineView } from './actions.ts';
import { COMMAND_NAMES, execute } from './commands.ts';
import { DaemonLink } from './daemon-link.ts';
import { Display, say } from './display.ts';
import { hoverOf } from './hover.ts';
import { lensesOf } from './lenses.ts';
import { ProjectView } from './project-view.ts';
import type { InitializationOptions } from './protocol.ts';

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  codeLensProvider: {},
  hoverProvider: true,
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, CodeActionKind.Refactor] },
};

/** Serves over stdio until the signal aborts. The library exits the process once the editor has left. */
export async function serveLsp(options: CommonOptions & { signal: AbortSignal }): Promise<void> {
  const connection = createConnection(process.stdin, process.stdout);
  let link: DaemonLink | undefined;
  connection.onInitialize((params) => {
    const given = (params.initializationOptions ?? {}) as InitializationOptions;
    try {
      link = serveProject(connection, params, given, options);
    } catch (error) {
      const { message, next } = refusalOf(error);
      return new ResponseError(LSPErrorCodes.RequestFailed, `${message} ${next}`, { retry: false });
    }
    const executeCommandProvider = given.richClient ? undefined : { commands: COMMAND_NAMES };
    return { capabilities: { ...CAPABILITIES, executeCommandProvider }, serverInfo: { name: 'redproof' } };
  });
  connection.onInitialized(() => void link?.start());
  connection.onShutdown(() => link?.close());
  connection.listen();
  await once(options.signal, 'abort');
  await link?.close();
}

function serveProject(
  connection: Connection,
  { workspaceFolders, rootUri, capabilities }: InitializeParams,
  { trust, richClient, otherFolders = [] }: InitializationOptions,
  options: CommonOptions,
): DaemonLink {
  const folderUri = workspaceFolders?.[0]?.uri ?? rootUri;
  const folder = folderUri ? fileURLToPath(folderUri) : process.cwd();
  const project = new ProjectView(
    findRoot(folder, options.root),
    folder,
    otherFolders.map((uri) => fileURLToPath(uri)),
  );
  const display = new Display(connection, project, {
    isRich: richClient === true,
    refreshesLenses: capabilities.workspace?.codeLens?.refreshSupport === true,
  });
  const link: DaemonLink = new DaemonLink(
    { ...options, cwd: folder, root: project.root },
    {
      trust: async (listing) => trust === true || askForTrust(connection, listing),
      openFiles: () => project.openFiles,
      onState: () => display.showDaemon(link.state),
      onTests: (update) => display.update('tests', project.tests, update),
      onEvidence: (update) => display.update('evidence', project.evidence, update),
      onRefused: (refusal) => display.showRefusal(refusal),
      onLost: () => void offerStart(connection, link),
    },
  );
  followDocuments(connection, project, display, link);
  answerRequests(connection, project, link);
  return link;
}

function followDocuments(
  connection: Connection,
  project: ProjectView,
  display: Display,
  link: DaemonLink,
): void {
  const documents = new TextDocuments(TextDocument);
  const changed = (file: string | undefined, saved = false): void => {
    if (file === undefined) return;
    display.showFile(file);
    link.tellOpenFiles(saved);
  };
  documents.onDidOpen(({ document }) => changed(project.open(document)));
  documents.onDidSave(({ document }) => changed(project.open(document), true));
  documents.onDidClose(({ document }) => changed(project.close(document.uri)));
  documents.onDidChangeContent(({ document }) => {
    const file = project.openFileAt(document.uri);
    if (file !== undefined) display.showFile(file);
  });
  documents.listen(connection);
}

function answerRequests(connection: Connection, project: ProjectView, link: DaemonLink): void {
  const lineAt = async (uri: string, line: number): Promise<LineView | undefined> => {
    const view = project.at(uri);
    if (!view) return undefined;
    const seen = view.evidence?.placement.daemonLine(line);
    const mutants = view.evidence?.source?.mutants.filter((mutant) => mutant.line === seen) ?? [];
    return { view, line, mutants, facts: await link.lineFacts(view, line) };
  };
  connection.onCodeLens(({ textDocument }) => {
    const view = project.at(textDocument.uri);
    return view ? lensesOf(view) : [];
  });
  connection.onHover(async ({ textDocument, position }) => {
    const at = await lineAt(textDocument.uri, position.line);
    return at ? hoverOf(at) : null;
  });
  connection.onCodeAction(async ({ textDocument, range }) => {
    const at = await lineAt(textDocument.uri, range.start.line);
    return at ? actionsOf(at) : [];
  });
  connection.onExecuteCommand(async ({ command, arguments: [argument] = [] }) => {
    try {
      const message = await execute(command, argument, { window: connection.window, link, project });
      if (message) say(connection, MessageType.Info, message);
    } catch (error) {
      const { code, message, next } = refusalOf(error);
      // The link has said so already.
      if (code !== 'daemon-lost') say(connection, MessageType.Error, `${message} ${next}`);
    }
    return null;
  });
}

async function askForTrust({ window }: Connection, listing: TrustListing): Promise<boolean> {
  const question = `Redproof: ${trustLines(listing, PLAIN).join('\n')}\nDo you trust it?`;
  const answer = await window
    .showWarningMessage(question, { title: 'Trust' }, { title: 'Not now' })
    .catch(() => undefined);
  return answer?.title === 'Trust';
}

async function offerStart({ window }: Connection, link: DaemonLink): Promise<void> {
  const message =
    'Redproof: The daemon has ended, so its marks are cleared. Start it again, here or with `redproof start`.';
  if (await window.showErrorMessage(message, { title: 'Start' }).catch(() => undefined)) await link.start();
}
