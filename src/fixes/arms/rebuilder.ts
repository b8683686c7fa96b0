// Builds changed sources with the `prepare` setting, in a copy of the working tree.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { cannotChange, type Rebuilder } from '../../experiment/builds/built-variant.ts';
import type { Context } from '../../experiment/context.ts';
import { isScript } from '../../model/endings.ts';
import type { Replacement, Variant } from '../../model/variant.ts';
import { digestOf } from '../../project/digests.ts';
import { projectFiles, textOf } from '../../project/files.ts';
import { differencesFrom } from '../../project/git/differences.ts';
import { openRepository, resolveCommit } from '../../project/git/repository.ts';
import { realFile } from '../../project/real-file.ts';
import { sameAtRunTime } from '../../source/erased.ts';
import { Arms } from './arms.ts';
import { prepare } from './prepare.ts';

/** A variant is tried against one test file after another, so its build is kept for a while. */
const MOST_KEPT = 200;

/** Put before a source to learn whether building executes it. The variable names a file that it then creates. */
const SIGNAL_VARIABLE = 'REDPROOF_EXECUTED';
const SIGNAL = `// @ts-nocheck
((node) => node?.env?.${SIGNAL_VARIABLE} && node.getBuiltinModule('fs').writeFileSync(node.env.${SIGNAL_VARIABLE}, ''))(globalThis['process']);
`;

interface Copy {
  arms: Arms;
  root: string;
  /** The text of each script after a build without any change. */
  scripts: Map<string, string>;
}

export class ArmRebuilder implements Rebuilder {
  readonly #context: Context;
  readonly #command: string;
  readonly #turn = pLimit(1);
  readonly #closing = new AbortController();
  readonly #built = new Map<string, Promise<Variant>>();
  readonly #isExecuted = new Map<string, boolean>();
  #arms: Arms | undefined;
  #copy: Promise<Copy> | undefined;

  constructor(context: Context, command: string) {
    this.#context = { ...context, signal: AbortSignal.any([context.signal, this.#closing.signal]) };
    this.#command = command;
  }

  async rebuild(sources: Variant, outputs: readonly string[]): Promise<Variant> {
    const { root } = this.#context;
    const copy = await (this.#copy ??= this.#open());
    const stale = outputs.find((file) => !isSame(file, textOf(join(root, file)), copy.scripts.get(file)));
    if (stale !== undefined) throw cannotChange(stale, 'stale');

    const key = digestOf(JSON.stringify(sources));
    const built =
      this.#built.get(key) ?? this.#turn(() => this.#buildSafely(copy, sources, outputs[0] ?? ''));
    this.#built.set(key, built);
    const [oldest = ''] = this.#built.keys();
    if (this.#built.size > MOST_KEPT) this.#built.delete(oldest);
    return built;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([this.#copy, ...this.#built.values()]);
    await this.#arms?.close();
  }

  async #open(): Promise<Copy> {
    const repository = await openRepository(this.#context.root);
    const commit = await resolveCommit(repository, 'HEAD');
    const arms = (this.#arms = await Arms.open(this.#context, repository));
    const { root } = await arms.build({
      name: 'copy',
      commit,
      overlay: await differencesFrom(repository, commit),
    });
    return { arms, root, scripts: scriptsIn(root) };
  }

  /** The build is not guarded, so it gets changed code only once it is known not to execute that file. */
  async #buildSafely(copy: Copy, sources: Variant, output: string): Promise<Variant> {
    for (const { file } of sources) {
      // Through a link, the changed text could reach the user's own file.
      if (realFile(copy.root, file) !== file) throw cannotChange(output, 'not-copied');
      if (!this.#isExecuted.has(file)) this.#isExecuted.set(file, await this.#executes(copy, file));
      if (this.#isExecuted.get(file)) throw cannotChange(output, 'executed');
    }
    await this.#build(copy, sources);
    const changed = [...scriptsIn(copy.root)]
      .filter(([file, text]) => text !== copy.scripts.get(file))
      .map(([file, text]): Replacement => ({ file, text }));
    const isNew = ({ file }: Replacement): boolean => !copy.scripts.has(file);
    if (changed.some(isNew)) throw cannotChange(output, 'renamed');
    return changed.filter(({ file }) => existsSync(join(this.#context.root, file)));
  }

  async #executes(copy: Copy, file: string): Promise<boolean> {
    if (!isScript(file)) return !file.endsWith('.json');
    const signal = join(copy.arms.folder, digestOf(file));
    const text = textOf(join(copy.root, file)).replace(/^(?:#!.*\n)?/, (first) => first + SIGNAL);
    await this.#build(copy, [{ file, text }], { [SIGNAL_VARIABLE]: signal });
    return existsSync(signal);
  }

  async #build({ root }: Copy, sources: Variant, env: Record<string, string> = {}): Promise<void> {
    const { timeoutMs: limitMs, signal } = this.#context;
    const originals = sources.map(({ file }) => ({ file, text: textOf(join(root, file)) }));
    const write = ({ file, text }: Replacement): void => writeFileSync(join(root, file), text);
    try {
      sources.forEach(write);
      await prepare({ command: this.#command, root, arm: 'copy', env: { CI: '1', ...env }, limitMs, signal });
    } finally {
      originals.forEach(write);
    }
  }
}

function scriptsIn(root: string): Map<string, string> {
  const files = projectFiles(root).filter((file) => /\.(?:[cm]?js|json)$/.test(file));
  return new Map(files.map((file) => [file, textOf(join(root, file))]));
}

/** A bundler may name its folder in comments. */
function isSame(file: string, text: string, other: string | undefined): boolean {
  return text === other || (other !== undefined && sameAtRunTime(file, text, other));
}
