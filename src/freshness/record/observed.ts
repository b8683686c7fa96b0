// Turns what a run was observed to use into inputs.
import { posix } from 'node:path';
import { isScript } from '../../model/endings.ts';
import type { Actor, Observation } from '../../model/inputs.ts';
import type { Seen, Widening } from '../../model/record.ts';
import { isTestSide } from '../../model/test-side.ts';
import { folderDigest } from '../../project/digests.ts';
import { inputsOfCommand, type RunPlace } from './command-inputs.ts';
import { inputKeyOfMock } from './resolution.ts';

const WIDENING_BY: Record<Actor, Widening> = {
  child: 'loaded-elsewhere',
  plugin: 'read-by-plugin',
  checker: 'read-by-plugin',
  shared: 'shared',
};

/**
 * The inputs that the observations name directly. If `whole` is given, it is the reason why every
 * module counts as a whole and not by the functions that ran.
 */
export function inputsSeen(
  observations: readonly Observation[],
  place: RunPlace,
  whole: 'cut-short' | 'load-failed' | undefined,
  digestNow: (file: string) => string,
): Seen[] {
  const inStacks = new Set(observations.flatMap((seen) => (seen.kind === 'stack' ? [seen.path] : [])));
  const byPlugin = observations.some(({ kind }) => kind === 'comments-read') ? 'comments-read' : undefined;
  const made = new Set(
    observations.flatMap((seen) => (seen.kind === 'written' && seen.wasAbsent ? seen.path : [])),
  );
  const ran = new Map<string, Set<number>>();
  const sourceRead = new Set<string>();
  for (const seen of observations) {
    if (seen.kind === 'source-read') sourceRead.add(seen.digest);
    if (seen.kind === 'functions')
      ran.set(seen.digest, new Set([...(ran.get(seen.digest) ?? []), ...seen.indexes]));
  }
  return observations.flatMap((seen): Seen[] => {
    const about = { by: seen.by, widened: seen.by && WIDENING_BY[seen.by] };
    switch (seen.kind) {
      case 'module': {
        const { path: key, stamp: { digest = '', probed = false } = {} } = seen;
        const functions = [...(ran.get(digest) ?? [])].toSorted((a, b) => a - b);
        if (probed && !whole && !sourceRead.has(digest))
          return [
            { kind: 'module', key, digest, functions, widened: inStacks.has(key) ? 'stack-read' : byPlugin },
          ];
        if (probed && whole === 'load-failed') return [{ kind: 'module', key, digest, widened: whole }];
        const widened = about.widened ?? (sourceRead.has(digest) ? 'source-read' : whyWhole(key));
        return [{ kind: 'module', key, digest, by: seen.by, widened }];
      }
      case 'status':
        return [{ kind: 'status', key: seen.path, member: seen.member, digest: seen.digest, ...about }];
      case 'needed':
        return [{ kind: 'entry', key: seen.path, ...about }];
      case 'left':
        return [{ kind: seen.as, key: seen.path, own: seen.own, orAbsent: true, ...about }];
      case 'file':
      case 'entry':
      case 'size':
        // A manifest that has changed since it was read stays a file, so that the change is noticed.
        if (seen.asManifest && seen.digest === digestNow(seen.path))
          return [{ kind: 'manifest', key: seen.path, ...about }];
        return [{ kind: seen.kind, key: seen.path, digest: seen.digest, ...about }];
      case 'folder':
        return [{ kind: 'folder', key: seen.path, ...withoutMembersMade(seen, made), ...about }];
      case 'names':
      case 'tree':
        return [{ kind: seen.kind, key: seen.path, ...about }];
      case 'collected':
        return [{ kind: 'collected', key: JSON.stringify(seen.patterns) }];
      case 'installed':
        return [{ kind: 'file', key: seen.path, ...about }];
      case 'mockable':
        return [inputKeyOfMock(seen.name)];
      case 'variable':
        return [{ kind: 'variable', key: seen.name, ...about }];
      case 'variables':
        return [
          { kind: 'variables', key: seen.prefix, widened: seen.prefix ? about.widened : 'variables-listed' },
        ];
      case 'command':
        return inputsOfCommand(seen, place);
      default:
        return [];
    }
  });
}

/** A listing by a child does not depend on the members that another process of the run had `made`. */
function withoutMembersMade(
  { path, digest, own, members = [] }: Extract<Observation, { kind: 'folder' }>,
  made: ReadonlySet<string>,
): Pick<Seen, 'digest' | 'own'> {
  const names = members.map(({ name }) => name).filter((name) => made.has(posix.join(path, name)));
  if (names.length === 0) return { digest, own };
  const all = [...new Set([...(own ?? []), ...names])];
  return { digest: folderDigest(members, all), own: all };
}

function whyWhole(file: string): Widening {
  if (isTestSide(file)) return 'test-code';
  return isScript(file) ? 'unknown-transform' : 'not-a-script';
}

/** Who wrote each path during the runs. */
export class Writes {
  readonly #actors = new Map<string, (Actor | undefined)[]>();
  /** The paths that were appended to, and the folders that got or lost a member. */
  readonly #touched = new Set<string>();

  constructor(observations: readonly Observation[]) {
    for (const seen of observations) {
      if (seen.kind === 'appended') this.#touched.add(seen.path);
      if (seen.kind !== 'written' && seen.kind !== 'unchanged') continue;
      const actors = this.#actors.get(seen.path) ?? [];
      this.#actors.set(seen.path, actors);
      this.#touched.add(posix.dirname(seen.path));
      if (seen.kind === 'written') actors.push(seen.by);
      else if (actors.includes(seen.by)) actors.splice(actors.indexOf(seen.by), 1);
    }
  }

  /**
   * The processes that wrote the path or a folder above it. `undefined` stands for the test
   * process.
   */
  of(path: string): (Actor | undefined)[] {
    if (this.#actors.size === 0) return [];
    const folder = posix.dirname(path);
    return [...(this.#actors.get(path) ?? []), ...(folder === path || folder === '.' ? [] : this.of(folder))];
  }

  /** Whether the runs themselves changed the path's timestamps. */
  hasTouched(path: string): boolean {
    return this.#touched.has(path) || this.of(path).length > 0;
  }
}
