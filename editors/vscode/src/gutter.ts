// Marks in the gutter of source files: whether tests execute each line, and whether a mutant survives there.
import * as vscode from 'vscode';
import type { GutterMark, Notifications } from '../../../src/lsp/protocol.ts';

/** Each has a shape of its own, so that none is told by colour alone. */
const SHAPES: Record<GutterMark, string> = {
  executed: '<rect x="7" y="1" width="3" height="14" fill="#3fa557"/>',
  'executed-by-failing-test': '<path d="M5 5l7 7m0-7l-7 7" stroke="#e5484d" stroke-width="2"/>',
  'has-survivor': '<path d="M8.5 3l5 10h-10z" fill="#d9a400"/>',
  'not-executed': '<circle cx="8.5" cy="8" r="3.5" fill="none" stroke="#8b8b8b" stroke-width="1.5"/>',
};

type Lines = Notifications['redproof/lines']['lines'];

export class Gutter {
  readonly #types = Object.entries(SHAPES).map(([mark, shape]) => {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16">${shape}</svg>`;
    const gutterIconPath = vscode.Uri.parse(
      `data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}`,
    );
    return { mark, type: vscode.window.createTextEditorDecorationType({ gutterIconPath }) };
  });
  readonly #lines = new Map<string, Lines>();
  readonly #listeners = [
    vscode.window.onDidChangeVisibleTextEditors(() => this.#draw()),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.#lines.delete(uri.toString())),
  ];

  show({ uri, lines }: Notifications['redproof/lines']): void {
    this.#lines.set(uri, lines);
    this.#draw(uri);
  }

  clear(): void {
    this.#lines.clear();
    this.#draw();
  }

  dispose(): void {
    for (const one of [...this.#listeners, ...this.#types.map(({ type }) => type)]) one.dispose();
  }

  #draw(only?: string): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const uri = editor.document.uri.toString();
      if (uri !== (only ?? uri)) continue;
      for (const { mark, type } of this.#types) {
        const lines = (this.#lines.get(uri) ?? []).filter(([, its]) => its === mark);
        editor.setDecorations(
          type,
          lines.map(([line]) => new vscode.Range(line, 0, line, 0)),
        );
      }
    }
  }
}
