import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { contextOf } from '../../src/commands/shared/context.ts';
import { Engine } from '../../src/experiment/engine.ts';
import { firstRunLimit } from '../../src/experiment/limits.ts';
import { Checker, type Check } from '../../src/freshness/check/checker.ts';
import { seal } from '../../src/freshness/record/seal.ts';
import type { RunFacts } from '../../src/model/facts.ts';
import type { CheckerMemory, Fingerprint, SealedRecord } from '../../src/model/record.ts';
import { linkTo, type Files } from './folder.ts';
import type { Project } from './project.ts';

export interface Records {
  facts: Record<string, RunFacts>;
  sealed: Record<string, SealedRecord>;
  check(name: string): Check;
  /** The names of the test files that are not current as things are now. */
  notCurrent(): string[];
  /** The same while these files are written. The edit is undone afterwards. */
  notCurrentAfter(edit: Files): string[];
}

export function emptyMemory(): CheckerMemory {
  const stamps = new Map<string, { signature: string; digest: string }>();
  const fingerprints = new Map<string, Fingerprint>();
  return {
    stamp: (file) => stamps.get(file),
    keepStamp: (file, stamp) => void stamps.set(file, stamp),
    fingerprint: (digest) => fingerprints.get(digest),
    keepFingerprint: (digest, fingerprint) => void fingerprints.set(digest, fingerprint),
  };
}

/** Runs each `test/<name>.test.js` once, and keeps what it depended on. */
export async function recordsOf(
  project: Project,
  names: string[],
  { inTurn = false } = {},
): Promise<Records> {
  const limit = pLimit(inTurn ? 1 : Infinity);
  const memory = emptyMemory();
  const context = contextOf({ root: project.root });
  const engine = new Engine({ ...context, record: true });
  const facts: Records['facts'] = {};
  const sealed: Records['sealed'] = {};
  try {
    await Promise.all(
      names.map((name) =>
        limit(async () => {
          const [target] = await engine.targets(`test/${name}.test.js`);
          if (!target) throw new Error(`${name} is not collected`);
          const run = await engine.run(target, {
            variant: [],
            plain: { update: false },
            limit: firstRunLimit(60_000),
          });
          facts[name] = run;
          sealed[name] = seal([run], context, memory);
        }),
      ),
    );
  } finally {
    await engine.close();
  }
  const checker = (): Checker => new Checker(contextOf({ root: project.root }), memory);
  const notCurrent = (): string[] => {
    const now = checker();
    return names.filter((name) => now.check(sealed[name]!).freshness !== 'current').toSorted();
  };
  const notCurrentAfter = (edit: Files): string[] => {
    const undo = writeUndoably(project, edit);
    try {
      return notCurrent();
    } finally {
      undo();
    }
  };
  return { facts, sealed, check: (name) => checker().check(sealed[name]!), notCurrent, notCurrentAfter };
}

function writeUndoably(project: Project, edit: Files): () => void {
  const before = Object.keys(edit).map((file) => {
    const path = join(project.root, file);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return [file, stats ? (stats.isSymbolicLink() ? linkTo(realpathSync(path)) : readFileSync(path)) : null];
  });
  project.write(edit);
  return () => project.write(Object.fromEntries(before));
}
