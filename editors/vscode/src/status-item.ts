// The item in the status bar: the counts of the tests and survivors, and what the daemon is doing.
import * as vscode from 'vscode';
import type { ServerStatus } from '../../../src/lsp/protocol.ts';

export class StatusItem {
  readonly #item: vscode.StatusBarItem;

  constructor({ index, name }: vscode.WorkspaceFolder) {
    this.#item = vscode.window.createStatusBarItem(`status-${index}`, vscode.StatusBarAlignment.Left);
    this.#item.name = `Redproof: ${name}`;
    this.show({ daemon: 'starting', problems: [], survivors: 0 });
    this.#item.show();
  }

  show(status: ServerStatus): void {
    const { daemon, activity, problems } = status;
    const [icon, words] = summaryOf(status);
    const isBusy = daemon === 'starting' || activity === 'running tests' || activity === 'trying mutants';
    this.#item.text = `$(${isBusy ? 'sync~spin' : icon}) Redproof: ${words}`;
    this.#item.command = daemon === 'off' ? 'redproof.start' : 'workbench.view.testing.focus';
    this.#item.tooltip = [
      daemon === 'off' ? 'Click to start the daemon.' : `The daemon is ${activity ?? daemon}.`,
      ...problems.map(({ reason, next }) => `${reason} ${next}`),
    ].join('\n\n');
  }

  /** For a language server that has ended. */
  clear(): void {
    this.show({ daemon: 'off', problems: [], survivors: 0 });
    this.#item.command = 'redproof.restart';
  }

  dispose(): void {
    this.#item.dispose();
  }
}

function summaryOf({ daemon, counts, problems, survivors }: ServerStatus): [icon: string, words: string] {
  if (daemon === 'off') return ['circle-slash', 'off'];
  if (!counts) return ['warning', problems.length > 0 ? 'no results' : 'starting'];
  const { states, freshness } = counts;
  const [failed, stale] = [states.failed + states.crashed, freshness.stale + freshness.unknown];
  const parts = [
    failed > 0 && `${failed} failed`,
    stale > 0 ? `${stale} not current` : `${states.passed} passed`,
    survivors > 0 && `${survivors} survived`,
    problems.length > 0 && `${problems.length} not covered`,
  ];
  const icon = failed > 0 ? 'error' : stale + problems.length > 0 ? 'warning' : 'pass';
  return [icon, parts.filter(Boolean).join(', ')];
}
