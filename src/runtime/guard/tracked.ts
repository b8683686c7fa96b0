// Finds the paths that a run seems to have created and that must stay all the same, because git tracks them.
import { dirname, join } from 'node:path';
import { fields, gitSync } from '../../project/git/program.ts';
import { liesInRepository } from '../../project/git/repository.ts';
import { pathAndParents, statusAt, treeAt } from './disk.ts';
import type { Journal } from './journal.ts';

/**
 * Another program may have taken a file away, unseen, before the run wrote it anew. Removing that file would
 * lose it. Where git cannot tell what it tracks, every such path is given.
 */
export function trackedAmongCreated({ activities, originals }: Journal): string[] {
  if (![...activities.values()].some(({ program }) => program)) return [];
  const isCreated = (path: string): boolean => originals.get(path) === null;
  const outermost = [...originals.keys()].filter(
    (path) => isCreated(path) && !isCreated(dirname(path)) && statusAt(path),
  );
  return [...new Set(outermost.map((path) => dirname(path)))].flatMap((folder) => {
    const created = outermost.filter((path) => dirname(path) === folder);
    const tracked = trackedIn(folder) ?? created.flatMap((path) => [...treeAt(path)]);
    return tracked.filter((file) => [...pathAndParents(file)].some(isCreated));
  });
}

function trackedIn(folder: string): string[] | undefined {
  const listed = liesInRepository(folder) ? gitSync(folder, ['ls-files', '-z']) : '';
  return listed === undefined ? undefined : fields(listed).map((file) => join(folder, file));
}
