import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Input } from '../model/record.ts';
import { buildDigest } from '../process/entry.ts';
import { digestOf, entryDigest, folderDigest, sizeDigest, UNREADABLE } from '../project/digests.ts';
import type { Settings } from '../project/settings.ts';
import { workspacesAbove } from '../runners/discovery.ts';
import type { Disk } from './disk.ts';
import { importDigest, namesakesDigest, packageDigest } from './resolution.ts';
import { variableDigest, variablesDigest } from './variables.ts';

export type Unmeasured = Omit<Input, 'digest'>;

/** The digest that an input has now. */
export function measure({ kind, key, own, widened }: Unmeasured, disk: Disk, settings: Settings): string {
  switch (kind) {
    case 'module':
    case 'file':
      return disk.digest(key);
    case 'folder':
      return folderDigest(disk.names(key), own);
    case 'entry':
      return entryDigest(disk.path(key));
    case 'size':
      return sizeDigest(disk.path(key));
    case 'names':
      for (const file of disk.files(key)) disk.consult(file);
      return digestOf(disk.files(key).join('\0'));
    case 'tree': {
      const trimmed = matching(widened === 'unrecorded-process' ? settings.nonInputs : []);
      return contentsDigest(
        disk,
        disk.files(key).filter((file) => !trimmed(file)),
      );
    }
    case 'import':
      return importDigest(disk, key);
    case 'namesakes':
      return namesakesDigest(disk, key);
    case 'package':
      return packageDigest(disk, key);
    case 'variable':
      return variableDigest(key, settings.nonInputVariables);
    case 'variables':
      return variablesDigest(key, settings.nonInputVariables);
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

function contentsDigest(disk: Disk, files: readonly string[]): string {
  const digests = files.map((file) => disk.digest(file));
  return digests.includes(UNREADABLE) ? UNREADABLE : digestOf(JSON.stringify([files, digests]));
}

/** A pattern that names a folder stands for all that is in it, and one that begins with `!` takes files away. */
export function matching(patterns: readonly string[]): (file: string) => boolean {
  const compile = (some: string[]): ((file: string) => boolean) =>
    picomatch(
      some.flatMap((pattern) => [pattern, `${pattern}/**`]),
      { dot: true },
    );
  const wanted = compile(patterns.filter((pattern) => !pattern.startsWith('!')));
  const unwanted = compile(
    patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1)),
  );
  return (file) => wanted(file) && !unwanted(file);
}
