// Asks a project's own TypeScript about texts that are not on disk. TypeScript loads in a process of its own.
import { join } from 'node:path';
import { openChannel, type Channel } from '../../process/channel.ts';
import { entryPath } from '../../process/entry.ts';
import { spawnOwned, type Owned } from '../../process/owned.ts';
import { nearestWith } from '../../project/files.ts';
import type { Compiler, CompilerError, Texts } from './protocol.ts';

/** TypeScript 7.0 has neither the language service nor the API that replaced it. */
export function hasCompilerApi(version: string): boolean {
  return !version.startsWith('7.0.');
}

/** The `tsconfig.json` that the compiler finds from a folder. */
export function nearestConfig(folder: string): string | undefined {
  const found = nearestWith(folder, 'tsconfig.json');
  return found && join(found, 'tsconfig.json');
}

/** Each call rejects if the process has ended. It sees no edit to a file that it has read. */
export class TypeChecker {
  readonly #owned: Owned;
  readonly #channel: Channel<Compiler, object>;
  readonly #lost: Promise<never>;

  /** `typescript` is the folder of the package. */
  constructor(typescript: string, cwd: string) {
    this.#owned = spawnOwned(process.execPath, [entryPath('type-checker.js'), typescript], {
      cwd,
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      serialization: 'advanced',
    });
    this.#channel = openChannel<Compiler, object>(this.#owned.child, {});
    this.#lost = this.#owned.ended.then((how) => {
      throw new Error(`The process that holds TypeScript ${how}. ${this.#owned.output()}`.trim());
    });
    this.#lost.catch(() => undefined);
  }

  programOf(config: string): Promise<ReturnType<Compiler['programOf']>> {
    return Promise.race([this.#lost, this.#channel.programOf(config)]);
  }

  errorsIn(config: string, paths: readonly string[], texts: Texts = []): Promise<CompilerError[]> {
    return Promise.race([this.#lost, this.#channel.errorsIn(config, paths, texts)]);
  }

  close(): void {
    this.#owned.kill();
  }
}
