// Decides whether a guarded run may make the changes of one call, and saves what they would destroy.
import type { BigIntStats } from 'node:fs';
import type { Permits } from '../../model/guard.ts';
import { liesIn, rootRelative } from '../../project/paths.ts';
import type { PathChange, PathChanges } from './changes.ts';
import { inodeOf, isHidden, signatureOf, statusAt, treeAt } from './disk.ts';
import type { Guard } from './guard.ts';
import type { GuardedRun } from './guarded-run.ts';
import { isDuring, type Journal, type JournalEntry } from './journal.ts';
import { save } from './save.ts';

/**
 * What the journal needs before a path is changed. `nothing`: it knows the path already. `unseen`: the
 * guard cannot know what lay there before the run, so it neither removes the path nor puts it back.
 */
type Need = 'nothing' | 'create' | 'save' | 'save-anew' | 'unseen';

const lookups = new WeakMap<Permits, { paths: Set<string>; logs: Set<string> }>();

/** A path as permits and reports spell it: relative to the root if it lies inside, and otherwise absolute. */
export function spelt(root: string, path: string): string {
  return liesIn(root, path) ? rootRelative(root, path) : path;
}

/**
 * Throws if the run may not make one of the changes, before any is made.
 * Otherwise notes them in the journal, and gives the function to call once they are made.
 */
export function admit(guard: Guard, run: GuardedRun, changes: PathChanges): (() => void) | undefined {
  const { journal, rules } = run;
  const admitted: [PathChange, Need][] = [];
  const links: JournalEntry[] = [];
  for (const change of withLinkedFiles(changes, journal)) {
    const { path, linksTo } = change;
    if (guard.setup.runnerFolders.some((folder) => liesIn(folder, path))) continue;
    const linked = linksTo !== undefined && !journal.createdAround(linksTo) && statusAt(linksTo);
    if (linked) links.push({ kind: 'linked', inode: inodeOf(linked), path: linksTo });
    if (journal.isTemporary(path) || (change.appends && isPermitted(run, 'logs', path))) continue;
    const need = needOf(change, guard, run);
    // A test file that runs beside this baseline may have begun the log that both append to.
    if (need === 'unseen' && (rules.permits || !change.appends)) continue;
    if (need === 'save' && rules.permits && !isPermitted(run, 'paths', path))
      run.refuse(change.action, path === rules.root ? "the project's folder" : spelt(rules.root, path));
    admitted.push([change, need]);
  }
  if (links.length > 0) run.note(...links);
  if (admitted.length === 0) return undefined;

  const appends = admitted.every(([change]) => change.appends);
  const paths = admitted.map(([{ path }]) => path);
  // Test files that run side by side may all append to one log outside the project.
  const mayBeLog = appends && !rules.permits && !paths.some((path) => liesIn(rules.root, path));
  if (!mayBeLog) run.share();
  const id = run.begin(
    { paths, appends, mayBeLog },
    ...admitted.flatMap(([change, need]) => entriesFor(change, need, run)),
  );
  return () => {
    const left = admitted.flatMap(([{ path, tree }]) => (tree ? [...treeAt(path)] : [path]));
    run.end(
      id,
      left.map((path) => [path, signatureOf(statusAt(path))]),
    );
  };
}

/** A write through a hard link that the run made changes the linked file too. */
function* withLinkedFiles(changes: PathChanges, journal: Journal): PathChanges {
  let refreshed = false;
  for (const change of changes) {
    if (!refreshed) refreshed = !!journal.refresh();
    yield change;
    const status = journal.links.size > 0 && change.action !== 'delete' && statusAt(change.path);
    const path = status && journal.links.get(inodeOf(status));
    if (path && change.action !== 'move') yield { path, action: change.action };
  }
}

function needOf({ path, appends }: PathChange, guard: Guard, { journal, rules }: GuardedRun): Need {
  const status = statusAt(path);
  const original = journal.originals.get(path);
  if (original || (original === null && appends && !rules.alone))
    return status && wasEditedByAnother(path, status, journal) ? 'save-anew' : 'nothing';
  if (journal.createdAround(path) || journal.isInReplacedFolder(path)) return 'nothing';
  // A call on a path that cannot be looked at fails by itself.
  if (!status) return isHidden(path) ? 'unseen' : 'create';
  return wasMadeUnseen(status, guard, journal, rules.began) ? 'unseen' : 'save';
}

function wasEditedByAnother(path: string, status: BigIntStats, journal: Journal): boolean {
  const left = journal.signatures.get(path);
  if (left === undefined || left === signatureOf(status)) return false;
  return (
    ![...journal.unfinished].some(
      ({ paths, watched }) =>
        paths?.some((one) => liesIn(one, path)) || watched?.some((one) => one.path === path),
    ) &&
    ![...journal.activities.values()].some(
      (one) => one.unseen && !one.watched && isDuring(one, Number(status.ctimeMs)),
    )
  );
}

/** Whether a path came into being while another program or a native addon of the run was at work. */
function wasMadeUnseen(
  { birthtimeMs, mtimeMs }: BigIntStats,
  guard: Guard,
  journal: Journal,
  began: number,
): boolean {
  const born = Number(birthtimeMs);
  // Where the file system keeps no birth time, Node may give the time of the last change of any kind.
  if (born < began || Number(mtimeMs) < began) return false;
  return (
    guard.writesUnseen() || [...journal.activities.values()].some((one) => one.unseen && isDuring(one, born))
  );
}

export function isPermitted(
  { rules: { permits, root } }: GuardedRun,
  list: 'paths' | 'logs',
  path: string,
): boolean {
  if (!permits) return false;
  const lookup = lookups.get(permits) ?? { paths: new Set(permits.paths), logs: new Set(permits.logs) };
  lookups.set(permits, lookup);
  return lookup[list].has(spelt(root, path));
}

function entriesFor({ path, tree }: PathChange, need: Need, run: GuardedRun): JournalEntry[] {
  if (tree && run.journal.originals.get(path)) return [{ kind: 'replaced', path }];
  if (need === 'nothing' || need === 'unseen') return [];
  const status = need === 'create' ? undefined : statusAt(path);
  if (!status) return [{ kind: 'created', path }];
  return [{ kind: 'saved', path, original: save(path, status, run), anew: need === 'save-anew' }];
}
