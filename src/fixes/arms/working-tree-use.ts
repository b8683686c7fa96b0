// Detects a run that used a file of the user's working tree instead of its arm's copy.
import { resolve } from 'node:path';
import { isScript } from '../../model/endings.ts';
import type { RunFacts } from '../../model/facts.ts';
import { rootRelative, staysInside } from '../../project/paths.ts';
import { placeInRepository, type WorkingTree } from './working-tree.ts';

export interface ArmLocations {
  live: WorkingTree;
  /** The folder that holds all arms. It lies inside the repository if the temporary folder does. */
  arms: string;
  /** The changed files, relative to the top level. */
  changed: ReadonlySet<string>;
}

/** A file of the user's own tree that a run in an arm used, if there is one. */
export function liveFileIn({ inputs }: RunFacts, armRoot: string, around: ArmLocations): string | undefined {
  const placesOf = (paths: readonly string[]): string[] =>
    paths
      .map((path) => resolve(armRoot, path))
      .filter((path) => !staysInside(rootRelative(around.arms, path)))
      .flatMap((path) => placeInRepository(around.live, path) ?? [])
      .filter((place) => !around.live.envFiles.includes(place));
  const code = placesOf([...inputs.modules, ...inputs.elsewhere.filter(isScript)]);
  const words = inputs.commands.flat().flatMap((word) => [word, ...word.split(/[\s'"]+/)]);
  // Data that the change left alone is the same in every tree.
  const data = placesOf([...inputs.files, ...inputs.elsewhere, ...words]).filter((place) =>
    around.changed.has(place),
  );
  return code[0] ?? data[0];
}
