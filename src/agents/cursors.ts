import { readdirSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { discard } from '../process/held-files.ts';
import { digestOf } from '../project/digests.ts';

const KEPT_MS = 7 * 24 * 3_600_000;

/**
 * The stored cursor of one agent in one session, which marks the last test change that the agent
 * was told of.
 */
export class Cursor {
  readonly #folder: string;
  readonly #path: string;

  constructor(stateDir: string, session: string | undefined, agent: string | undefined) {
    this.#folder = join(stateDir, 'cursors');
    this.#path = join(this.#folder, digestOf(JSON.stringify([session, agent])));
  }

  read(): string | undefined {
    try {
      return readFileSync(this.#path, 'utf8');
    } catch {
      return undefined;
    }
  }

  write(cursor: string): void {
    if (this.read() === undefined) this.#removeOldCursors();
    writeFileSync(this.#path, cursor);
  }

  forget(): void {
    discard(this.#path);
  }

  #removeOldCursors(): void {
    mkdirSync(this.#folder, { recursive: true });
    for (const path of readdirSync(this.#folder).map((name) => join(this.#folder, name))) {
      if (statSync(path).mtimeMs < Date.now() - KEPT_MS) discard(path);
    }
  }
}
