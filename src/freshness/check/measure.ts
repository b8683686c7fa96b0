// Computes the present digest of each kind of input.
import { posix } from 'node:path';
import { ABSENT } from '../../model/inputs.ts';
import type { Input, TestPatterns } from '../../model/record.ts';
import { buildDigest } from '../../process/entry.ts';
import {
  digestOf,
  entryDigest,
  folderDigest,
  memberDigest,
  membersOf,
  sizeDigest,
  statusOf,
  UNREADABLE,
} from '../../project/digests.ts';
import { matching } from '../../project/matching.ts';
import type { Settings } from '../../project/settings.ts';
import { workspacesAbove } from '../../runners/discovery/discovery.ts';
import type { Disk } from './disk.ts';
import { gitDigest } from './git-state.ts';
import { manifestDigest } from './manifest-digest.ts';
import { importDigest, namesakesDigest, packageDigest } from '../record/resolution.ts';
import { matcherOf } from '../results/patterns.ts';
import { variableDigest, variablesDigest } from './variables.ts';
import type { Found } from './walk.ts';

export type Unmeasured = Omit<Input, 'digest'>;

/** The digest that an input has now. */
export function measure(
  { kind, key, own, member, widened }: Unmeasured,
  disk: Disk,
  settings: Settings,
): string {
  switch (kind) {
    case 'module':
    case 'file':
      return disk.digest(key);
    case 'manifest':
      return manifestDigest(disk, key);
    case 'folder':
      return folderDigest(membersOf(disk.path(key)), own);
    case 'entry':
      return entryDigest(disk.path(key));
    case 'size':
      return sizeDigest(disk.path(key));
    case 'status':
      return memberDigest(statusOf(disk.path(key)), member ?? 'mode');
    case 'git':
      return gitDigest(disk, key);
    case 'names':
      return walkDigest(disk, key, disk.walk(key), () => '');
    case 'tree': {
      const trimmed = matching(widened === 'unrecorded-process' ? settings.nonInputs : []);
      const found = disk.walk(key).filter(({ path }) => !trimmed(path));
      return walkDigest(disk, key, found, (file) => disk.digest(file) + (disk.isExecutable(file) ? '*' : ''));
    }
    case 'collected': {
      const files = disk.files().filter(matcherOf(disk.root, JSON.parse(key) as TestPatterns));
      for (const file of files) disk.consult(file);
      return digestOf(JSON.stringify(files));
    }
    case 'import':
      return importDigest(disk, key);
    case 'namesakes':
      return namesakesDigest(disk, key);
    case 'package':
      return packageDigest(disk, key);
    case 'variable':
      return variableDigest(key, { root: disk.root, nonInputs: settings.nonInputVariables });
    case 'variables':
      return variablesDigest(key, { root: disk.root, nonInputs: settings.nonInputVariables });
    case 'declared':
      return contentsDigest(disk, declaredFor(key, disk, settings));
    case 'workspace': {
      const above = workspacesAbove(disk.root, settings, posix.join(key, 'file'));
      return digestOf(JSON.stringify(above.map(({ name, runner, launches }) => [name, runner, launches])));
    }
    case 'version':
      return key === 'Node' ? `${process.version} ${process.platform}` : buildDigest();
  }
}

/** The files that the `inputs` setting adds for a test file. */
export function declaredFor(testFile: string, disk: Disk, settings: Settings): string[] {
  const patterns = Object.entries(settings.inputs).flatMap(([tests, inputs]) =>
    matching([tests])(testFile) ? inputs : [],
  );
  return patterns.length === 0 ? [] : disk.files().filter(matching(patterns));
}

/** Digests the files below a folder. `contentOf` gives what counts of a file besides its name. */
function walkDigest(
  disk: Disk,
  folder: string,
  found: readonly Found[],
  contentOf: (file: string) => string,
): string {
  if (found.length === 0 && disk.names(folder) === ABSENT) return ABSENT;
  for (const { path } of found) disk.consult(path);
  const names = found.map(({ path, kind }) => [path, kind === 'link' ? entryDigest(disk.path(path)) : kind]);
  const contents = found.map(({ path, kind }) => (kind === 'folder' ? '' : contentOf(path)));
  return contents.some((digest) => digest.startsWith(UNREADABLE))
    ? UNREADABLE
    : digestOf(JSON.stringify([names, contents]));
}

function contentsDigest(disk: Disk, files: readonly string[]): string {
  const digests = files.map((file) => disk.digest(file));
  return digests.includes(UNREADABLE) ? UNREADABLE : digestOf(JSON.stringify([files, digests]));
}
