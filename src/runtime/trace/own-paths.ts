// Knows which paths hold what a run itself put there, and so are no inputs of it.
import nodePath from 'node:path';
import { ABSENT, type Observation } from '../../model/inputs.ts';
import { linkStatusOf, signatureOf, statusOf } from '../../project/digests.ts';

/** The random part that `mkdtemp` adds to a name. */
const TEMPORARY_SUFFIX = 6;

// Taken before any test can replace them.
// oxlint-disable-next-line typescript/unbound-method -- they do not use `this`
const { basename, dirname, join } = nodePath;

/**
 * How a path came to be the run's own. A `replaced` one would hold the same whatever was there
 * before. A `created` one is the run's own only because nothing was there.
 */
export type Ownership = 'replaced' | 'created';

/** How a call that writes has ended. It is `unsure` if it succeeded and may still have left the disk as it was. */
export type Outcome = 'done' | 'unsure' | 'failed';

/** To be told how a call has ended. */
export type Settle = (outcome: Outcome) => void;

/** A path is taken as the run's own before the call that writes it, and given up if that call leaves it as it was. */
export class OwnPaths {
  readonly #sink: (observation: Observation) => void;
  readonly #paths = new Map<string, Ownership>();
  readonly #temporaries = new Set<string>();
  /** For each folder, the names in it that were ever taken as the run's own. */
  readonly #namesIn = new Map<string, Set<string>>();

  constructor(sink: (observation: Observation) => void) {
    this.#sink = sink;
  }

  ownershipOf(path: string): Ownership | undefined {
    if (this.#paths.size === 0 && this.#temporaries.size === 0) return undefined;
    const own = this.#paths.get(path);
    if (own === 'replaced') return own;
    if (
      basename(path).length >= TEMPORARY_SUFFIX &&
      this.#temporaries.has(path.slice(0, -TEMPORARY_SUFFIX))
    ) {
      this.#paths.set(path, 'replaced');
      this.#sink({ kind: 'written', path, wasAbsent: true });
      return 'replaced';
    }
    return (dirname(path) === path ? undefined : this.ownershipOf(dirname(path))) ?? own;
  }

  /** The names that the run has overwritten or removed in a folder, whether or not they are there now. */
  replacedIn(folder: string): string[] {
    const names = [...(this.#namesIn.get(folder) ?? [])];
    return names.filter((name) => this.#paths.get(join(folder, name)) === 'replaced');
  }

  /** A call is about to overwrite or remove whatever is at the path. */
  replace(path: string): Settle[] {
    return this.ownershipOf(path) === 'replaced' ? [] : [this.#take(path, 'replaced')];
  }

  /** A call is about to make the path, and any missing folders above it, but keeps what is there. */
  create(path: string): Settle[] {
    if (this.ownershipOf(path) || stateOf(path) !== ABSENT) return [];
    const above = dirname(path) === path ? [] : this.create(dirname(path));
    return above.length > 0 ? above : [this.#take(path, 'created')];
  }

  /** `prefix` is what `mkdtemp` was given. */
  addTemporary(prefix: string): void {
    this.#temporaries.add(prefix);
  }

  #take(path: string, ownership: Ownership): Settle {
    const [wasOwn, earlier, before] = [this.ownershipOf(path), this.#paths.get(path), stateOf(path)];
    this.#paths.set(path, ownership);
    this.#namesIn.set(
      dirname(path),
      (this.#namesIn.get(dirname(path)) ?? new Set<string>()).add(basename(path)),
    );
    if (!wasOwn) this.#sink({ kind: 'written', path, ...(before === ABSENT && { wasAbsent: true }) });
    return (outcome) => {
      if (outcome === 'done' || stateOf(path) !== before) return;
      if (earlier) this.#paths.set(path, earlier);
      else this.#paths.delete(path);
      if (!wasOwn) this.#sink({ kind: 'unchanged', path });
    };
  }
}

/** Changes with every write to the path, or through it if it is a link. */
function stateOf(path: string): string {
  const own = linkStatusOf(path);
  if (typeof own === 'string') return own;
  const target = own.isSymbolicLink() ? statusOf(path) : '';
  return signatureOf(own) + (typeof target === 'string' ? target : signatureOf(target));
}
