// Badges in the Explorer, on the test files that fail or are stale and on the folders above them.
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import type { TestFileResults } from '../../../src/lsp/protocol.ts';

interface Counts {
  failing: number;
  stale: number;
}

export class Badges {
  /** By path, the test files that have a badge. */
  readonly #files = new Map<string, Counts>();
  /** The same, with the sums for their folders. */
  #sums = new Map<string, Counts>();
  readonly #changed = new vscode.EventEmitter<undefined>();
  readonly #provider = vscode.window.registerFileDecorationProvider({
    onDidChangeFileDecorations: this.#changed.event,
    provideFileDecoration: ({ fsPath }) => badgeOf(this.#sums.get(fsPath)),
  });

  show(updates: readonly TestFileResults[]): void {
    for (const { uri, tests = [] } of updates) {
      const current = tests.filter(({ freshness }) => freshness !== 'stale');
      const failing = current.filter(({ failure }) => failure).length;
      const stale = tests.filter(({ freshness }) => freshness !== 'current').length;
      const { fsPath } = vscode.Uri.parse(uri);
      if (failing + stale > 0) this.#files.set(fsPath, { failing, stale });
      else this.#files.delete(fsPath);
    }
    this.#sums = new Map();
    for (const [file, { failing, stale }] of this.#files) {
      for (let path = file; path !== dirname(path); path = dirname(path)) {
        const sum = this.#sums.get(path) ?? { failing: 0, stale: 0 };
        this.#sums.set(path, { failing: sum.failing + failing, stale: sum.stale + stale });
      }
    }
    this.#changed.fire(undefined);
  }

  clear(): void {
    this.#files.clear();
    this.show([]);
  }

  dispose(): void {
    this.#provider.dispose();
    this.#changed.dispose();
  }
}

function badgeOf(counts: Counts | undefined): vscode.FileDecoration | undefined {
  if (!counts) return undefined;
  const [badge, tooltip, colour] =
    counts.failing > 0
      ? ['✗', `Failing tests: ${counts.failing}`, 'list.errorForeground']
      : ['○', `Tests without a current result: ${counts.stale}`, 'descriptionForeground'];
  return new vscode.FileDecoration(badge, tooltip, new vscode.ThemeColor(colour));
}
