// What the language server adds to the protocol. The VS Code extension imports these types, and nothing else.
import type { Location } from 'vscode-languageserver';
import type { LineState, ProjectStatus, ShownTest } from '../daemon/editors/view.ts';

export interface InitializationOptions {
  /** The user trusts the project, so the server starts the daemon without asking. */
  trust?: boolean;
  /** The client gets the notifications below, and registers the commands by itself. */
  richClient?: boolean;
  /** The addresses of the editor's other folders that have a server. Each file is left to the innermost one. */
  otherFolders?: string[];
}

/** The one argument of each command. `uri` is the document that it was chosen in. Lines start at 0. */
export interface Commands {
  'redproof.start': object;
  /** Runs these test files again, or all. */
  'redproof.run': { uri?: string; testFiles?: string[] };
  'redproof.accept': { uri: string; id: string; test?: string };
  'redproof.markEquivalent': { uri: string; id: string; reason?: string };
  'redproof.repair': { uri: string; id: string };
  'redproof.goToTest': { uri: string; line: number };
}

export interface Notifications {
  'redproof/status': ServerStatus;
  /** The test files that have changed. One that is gone has no `tests`. */
  'redproof/tests': { files: TestFileResults[] };
  'redproof/lines': { uri: string; lines: [line: number, mark: GutterMark][] };
}

export interface ServerStatus extends ProjectStatus {
  daemon: 'starting' | 'running' | 'off';
  /** In the open files. */
  survivors: number;
}

export interface TestFileResults {
  uri: string;
  /** Root-relative. */
  file: string;
  isRunning?: boolean;
  tests?: PlacedTest[];
}

export interface PlacedTest extends Omit<ShownTest, 'failure' | 'line'> {
  /** From 0. */
  line?: number;
  failure?: { message: string; expected?: string; actual?: string; output?: string; location?: Location };
}

export type GutterMark = LineState | 'has-survivor';
