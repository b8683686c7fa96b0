import { posix } from 'node:path';
import type { Actor, Observation } from '../model/inputs.ts';
import type { Input, Widening } from '../model/record.ts';
import { isTestSide } from '../model/test-side.ts';
import { isScript } from '../source/parse.ts';
import { questionOfMock } from './resolution.ts';

/** An input as a run saw it. Without a digest, it is measured when the record is sealed. */
export type Seen = Omit<Input, 'digest'> & { digest?: string; by?: Actor };

const WIDENING_BY: Record<Actor, Widening> = {
  child: 'loaded-elsewhere',
  plugin: 'read-by-plugin',
  checker: 'read-by-plugin',
  shared: 'shared',
};
/** Caches among the installed packages. */
const CACHE = /(?:^|\/)node_modules\/\.(?:vite|cache|tmp)/;
const SHELL = /^(?:sh|bash|dash|zsh|cmd(?:\.exe)?)$/;

/** The inputs that the observations name directly. `byFunction` is false if some may be missing. */
export function inputsSeen(
  observations: readonly Observation[],
  workspace: string,
  byFunction: boolean,
): Seen[] {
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
        if (probed && byFunction && !sourceRead.has(digest))
          return [{ kind: 'module', key, digest, functions }];
        const widened = about.widened ?? (sourceRead.has(digest) ? 'source-read' : whyWhole(key));
        return [{ kind: 'module', key, digest, by: seen.by, widened }];
      }
      case 'file':
      case 'entry':
      case 'size':
        return [{ kind: seen.kind, key: seen.path, digest: seen.digest, ...about }];
      case 'folder':
        return [{ kind: 'folder', key: seen.path, digest: seen.digest, own: seen.own, ...about }];
      case 'names':
      case 'tree':
        return [{ kind: seen.kind, key: seen.path, ...about }];
      case 'installed':
        return CACHE.test(seen.path) ? [] : [{ kind: 'file', key: seen.path, ...about }];
      case 'mockable':
        return [questionOfMock(seen.name)];
      case 'variable':
        return [{ kind: 'variable', key: seen.name, ...about }];
      case 'variables':
        return [
          { kind: 'variables', key: seen.prefix, widened: seen.prefix ? about.widened : 'variables-listed' },
        ];
      case 'command':
        return inputsOfCommand(seen.words, workspace);
      default:
        return [];
    }
  });
}

function whyWhole(file: string): Widening {
  if (isTestSide(file)) return 'test-code';
  return isScript(file) ? 'unknown-transform' : 'not-a-script';
}

/** Node reports what it reads, apart from the files that its options name. Any other program may read anything. */
function inputsOfCommand(given: readonly string[], workspace: string): Seen[] {
  const programOf = (word = ''): string => posix.basename(word.replaceAll('\\', '/').replaceAll(/["']/g, ''));
  const line = SHELL.test(programOf(given[0])) ? given.at(-1) : given.length === 1 ? given[0] : undefined;
  const words = line === undefined ? given : line.split(/\s+/);
  const plainNode = /^node(?:js|\.exe)?$/.test(programOf(words[0])) && !/[|;&<>$`*?\n]/.test(line ?? '');
  // With `--run`, Node starts a script of the manifest in a shell.
  if (!plainNode || words.some((word) => /^--run(?:=|$)/.test(word)))
    return [{ kind: 'tree', key: '.', widened: 'unrecorded-process' }];
  const envFiles = [...words.join(' ').matchAll(/--env-file(?:-if-exists)?[= ](\S+)/g)];
  return envFiles.map(([, file = '']) => ({
    kind: 'file',
    key: posix.join(workspace, file),
    widened: 'loaded-elsewhere',
  }));
}

/** Who wrote each path during the runs. */
export class Writes {
  readonly #actors = new Map<string, Set<Actor | undefined>>();

  constructor(observations: readonly Observation[]) {
    for (const seen of observations) {
      if (seen.kind === 'written')
        this.#actors.set(seen.path, (this.#actors.get(seen.path) ?? new Set()).add(seen.by));
    }
  }

  /** Those who wrote the path or a folder above it; `undefined` stands for the test process. */
  of(path: string): (Actor | undefined)[] {
    if (this.#actors.size === 0) return [];
    const folder = posix.dirname(path);
    return [...(this.#actors.get(path) ?? []), ...(folder === path || folder === '.' ? [] : this.of(folder))];
  }
}
