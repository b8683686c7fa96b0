import { join } from 'node:path';
import type { Context } from '../experiment/context.ts';
import type { Target } from '../experiment/engine.ts';
import type { Rules } from '../judge/outcome.ts';
import { orRefusal, type Refusal } from '../model/refusal.ts';
import { rootRelative } from '../project/paths.ts';
import type { Arm, Arms, Recipe } from './arms.ts';
import type { Change } from './change.ts';
import type { ChangedFile } from './changed-files.ts';
import type { Surroundings } from './identity.ts';
import { noveltyOf, type Novelty } from './novelty.ts';
import type { Sides } from './sides.ts';
import { ArmLock } from './arm-lock.ts';

/** An arm, or why it could not be made. */
export type MaybeArm = Arm | Refusal;

/** The arms of one change, with what all its test files share. The bridge and the old tree are made on demand. */
export interface Comparison {
  context: Context;
  arms: Arms;
  armLock: ArmLock;
  files: readonly ChangedFile[];
  novelty: Novelty;
  rules: Rules;
  surroundings: Surroundings;
  fix: Arm;
  base: MaybeArm;
  bridge(): Promise<MaybeArm>;
  /** The base with its own tests. */
  old(): Promise<MaybeArm>;
  isHelper: (file: string) => boolean;
}

export function fixRecipe({ base, fix, differences }: Change): Recipe {
  if (fix !== undefined) return { name: 'fix', commit: fix };
  return { name: 'fix', commit: base, overlay: differences };
}

/** The old tree with the change's test side laid over it. */
export function baseRecipe(change: Change, files: readonly ChangedFile[]): Recipe {
  return { name: 'base', commit: change.base, overlay: testSideOf(files) };
}

export function testSideOf(files: readonly ChangedFile[]): ChangedFile[] {
  return files.filter(({ role }) => role === 'test');
}

export function comparisonOf(
  context: Context,
  change: Change,
  { files, roles }: Sides,
  { arms, fix, base }: { arms: Arms; fix: Arm; base: MaybeArm },
): Comparison {
  const novelty = noveltyOf(files, fix.modules);
  const changed = new Map(files.map(({ file, role }) => [file, role]));
  // A file in doubt counts too: what it throws is then no evidence against the old code.
  const isHelper = (file: string): boolean => (changed.get(file) ?? roles.roleOf(file).role) === 'test';
  const { root, top } = change.repository;
  const once = (recipe: () => Promise<Recipe>): (() => Promise<MaybeArm>) => {
    let arm: Promise<MaybeArm> | undefined;
    return () => (arm ??= orRefusal(recipe().then((made) => arms.build(made))));
  };
  const product = files.filter(({ role }) => role !== 'test');
  return {
    context,
    arms,
    armLock: new ArmLock(),
    files,
    novelty,
    rules: {
      assertionErrors: context.settings.assertionErrors,
      underTest: product.map(({ file }) => file),
      isTestCode: isHelper,
    },
    surroundings: {
      live: arms.live,
      arms: arms.folder,
      changed: new Set(product.map(({ file }) => rootRelative(top, join(root, file)))),
    },
    fix,
    base,
    bridge: once(async () => (await import('./bridge.ts')).bridgeRecipe(baseRecipe(change, files), novelty)),
    old: once(async () => ({ name: 'old', commit: change.base })),
    isHelper,
  };
}

/**
 * The same file in another arm, launched as the fix launches it, so that a changed test script
 * cannot pass for a bug. Nothing, if that arm's runner does not collect it.
 */
export async function counterpartIn(
  arm: Arm,
  target: Target,
  file = target.file.file,
): Promise<Target | undefined> {
  const session = await arm.engine.session(target.workspace, target.launch);
  const found = session.testFiles.filter((collected) => collected.file === file);
  const same =
    found.find(({ project }) => project === target.file.project) ??
    (found.length === 1 ? found[0] : undefined);
  return same && { ...target, session, file: { ...target.file, project: same.project, file } };
}
