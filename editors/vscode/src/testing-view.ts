// The Testing view: a tree of folders, files, suites and tests, whose stale results are faded.
import * as vscode from 'vscode';
import type { PlacedTest, TestFileResults } from '../../../src/lsp/protocol.ts';

/** VS Code forgets all but the last 128 runs, so every result is reported again before that. */
const RUNS_KEPT = 100;
/** What VS Code would take for the name of an icon in a label, unless a backslash precedes it. */
const ICON = /\$\([a-z\d-]+(?:~[a-z]+)?\)/gi;

interface ShownFile {
  item: vscode.TestItem;
  tests: [item: vscode.TestItem, test: PlacedTest][];
  /** What was last reported of the tests. */
  reported?: string;
  isFaded?: boolean;
}

export class TestingView {
  readonly #controller: vscode.TestController;
  readonly #files = new Map<string, ShownFile>();
  #runs = 0;

  /** `run` has the daemon run these test files again, or all. */
  constructor(folder: vscode.WorkspaceFolder, run: (testFiles?: string[]) => Promise<void>) {
    this.#controller = vscode.tests.createTestController(
      `redproof ${folder.uri.toString()}`,
      `Redproof: ${folder.name}`,
    );
    this.#controller.createRunProfile('Run', vscode.TestRunProfileKind.Run, async (request) => {
      const isChosen = (file: string): boolean =>
        request.include?.some(({ id }) => id.startsWith(`${file}/`) || `${file}/`.startsWith(id)) ?? true;
      const files = [...this.#files.keys()].filter(isChosen);
      const testRun = this.#controller.createTestRun(request);
      for (const file of files)
        for (const [item] of this.#files.get(file)?.tests ?? []) testRun.started(item);
      await run(request.include && files).finally(() =>
        this.#report(
          files.flatMap((file) => this.#files.get(file) ?? []),
          testRun,
        ),
      );
    });
  }

  show(updates: readonly TestFileResults[]): void {
    const changed: ShownFile[] = [];
    for (const shown of updates.flatMap((update) => this.#update(update) ?? [])) {
      // A new result need not be current: that of a crash never is.
      if (shown.reported !== resultsOf(shown) || (shown.isFaded && isCurrent(shown))) changed.push(shown);
      else this.#fadeUnlessCurrent(shown);
    }
    if (changed.length === 0) return;
    const files = ++this.#runs % RUNS_KEPT === 0 ? [...this.#files.values()] : changed;
    const request = new vscode.TestRunRequest(files.map(({ item }) => item));
    this.#report(files, this.#controller.createTestRun(request, 'Redproof', false));
  }

  clear(): void {
    this.#files.clear();
    this.#controller.items.replace([]);
  }

  dispose(): void {
    this.#controller.dispose();
  }

  #report(files: readonly ShownFile[], run: vscode.TestRun): void {
    for (const shown of files) {
      shown.reported = resultsOf(shown);
      for (const [item, { state, failure }] of shown.tests) {
        if (failure?.output) run.appendOutput(failure.output.replaceAll(/\r?\n/g, '\r\n'), undefined, item);
        if (failure) run[state === 'crashed' ? 'errored' : 'failed'](item, messageOf(failure));
        // A test that is not reported would keep its earlier result.
        else run[state === 'passed' ? 'passed' : 'skipped'](item);
      }
    }
    run.end();
    for (const shown of files) this.#fadeUnlessCurrent(shown);
  }

  #fadeUnlessCurrent(shown: ShownFile): void {
    shown.isFaded = !isCurrent(shown);
    if (shown.isFaded) this.#controller.invalidateTestResults(shown.item);
  }

  #update({ file, uri: address, tests, isRunning = false }: TestFileResults): ShownFile | undefined {
    const known = this.#files.get(file);
    if (known && !tests) this.#remove(file, known.item);
    if (!tests) return undefined;
    const uri = vscode.Uri.parse(address);
    const parts = file.split('/');
    const item =
      known?.item ??
      this.#itemAt(
        undefined,
        parts.map((part) => [part, part]),
        uri,
        1,
      );
    item.busy = isRunning;
    const shown: ShownFile = {
      item,
      reported: known?.reported,
      isFaded: known?.isFaded,
      tests: tests.map((test) => {
        const { project, name, occurrence, line } = test;
        const titles = project ? [project, ...name] : name;
        const path = titles.map((title, at): [string, string] => [
          JSON.stringify([title, at === titles.length - 1 ? occurrence : 1]),
          title,
        ]);
        const own = this.#itemAt(item, path, uri, path.length);
        own.range = line === undefined ? undefined : new vscode.Range(line, 0, line, 0);
        return [own, test];
      }),
    };
    keepOnly(item, new Set(shown.tests.map(([own]) => own)));
    this.#files.set(file, shown);
    return shown;
  }

  /** Makes the items along a path where they are missing. The last `inFile` of them lie in the file. */
  #itemAt(
    top: vscode.TestItem | undefined,
    path: [key: string, label: string][],
    uri: vscode.Uri,
    inFile: number,
  ): vscode.TestItem {
    let parent = top;
    for (const [at, [key, label]] of path.entries()) {
      const [id, siblings] = [`${parent?.id ?? ''}${key}/`, parent?.children ?? this.#controller.items];
      parent =
        siblings.get(id) ??
        this.#controller.createTestItem(
          id,
          label.replaceAll(ICON, '\\$&'),
          at >= path.length - inFile ? uri : undefined,
        );
      if (!siblings.get(id)) siblings.add(parent);
    }
    return parent as vscode.TestItem;
  }

  /** Removes the folders that become empty too. */
  #remove(file: string, item: vscode.TestItem): void {
    this.#files.delete(file);
    const { parent } = item;
    (parent?.children ?? this.#controller.items).delete(item.id);
    if (parent?.children.size === 0) this.#remove(file, parent);
  }
}

/** Removes what lies below an item and leads to none of these tests. */
function keepOnly({ children }: vscode.TestItem, tests: ReadonlySet<vscode.TestItem>): void {
  for (const [id, child] of Array.from(children)) {
    keepOnly(child, tests);
    if (child.children.size === 0 && !tests.has(child)) children.delete(id);
  }
}

function isCurrent({ tests }: ShownFile): boolean {
  return tests.every(([, { freshness }]) => freshness === 'current');
}

/** Leaves out the place of a failure, which is dropped when its result becomes stale. */
function resultsOf({ tests }: ShownFile): string {
  return JSON.stringify(
    tests.map(([{ id }, { state, failure }]) => [id, state, failure && { ...failure, location: undefined }]),
  );
}

function messageOf({
  message,
  expected,
  actual,
  location,
}: NonNullable<PlacedTest['failure']>): vscode.TestMessage {
  const shown = Object.assign(new vscode.TestMessage(message), {
    expectedOutput: expected,
    actualOutput: actual,
  });
  if (location)
    shown.location = new vscode.Location(
      vscode.Uri.parse(location.uri),
      new vscode.Position(location.range.start.line, 0),
    );
  return shown;
}
