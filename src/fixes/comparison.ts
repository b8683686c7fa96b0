// Holds the arms of one change, and what all its test files share.
import { join } from 'node:path';
import type { Context } from '../experiment/context.ts';
import type { Target } from '../experiment/engine.ts';
import type { Rules } from '../judge/outcome.ts';
import { orRefusal, type Refusal } from '../model/refusal.ts';
import { rootRelative } from '../project/paths.ts';
import type { Arm, Arms, ArmRecipe } from './arms/arms.ts';
import type { Change } from './change/change.ts';
import type { ChangedFile } from './change/changed-files.ts';
import type { ArmLocations } from './arms/working-tree-use.ts';
import { addedCodeOf, type AddedCode } from './bridge/added-code.ts';
import type { Sides } from './change/settle-roles.ts';
import { ArmLock } from './arms/arm-lock.ts';

/** An arm, or why it could not be made. */
export type MaybeArm = Arm | Refusal;

/** The arms of one change, with what all its test files share. The bridge and the old tree are made on demand. */
export interface Comparison {
  context: Context;
  arms: Arms;
  armLock: ArmLock;
  files: readonly ChangedFile[];
  addedCode: AddedCode;
  rules: Rules;
  locations: ArmLocations;
  fix: Arm;
  base: MaybeArm;
  bridge(): Promise<MaybeArm>;
  /** The base with its own tests. */
  old(): Promise<MaybeArm>;
  isHelper: (file: string) => boolean;
}

export function fixRecipe({ base, fix, differences }: Change): ArmRecipe {
  if (fix !== undefined) return { name: 'fix', commit: fix };
  return { name: 'fix', commit: base, overlay: differences };
}

/** The recipe of the base arm: the old tree with the change's test code laid over it. */
export function baseRecipe(change: Change, files: readonly ChangedFile[]): ArmRecipe {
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
  const addedCode = addedCodeOf(files, fix.modules);
  const changed = new Map(files.map(({ file, role }) => [file, role]));
  // A file whose role is in doubt counts as a helper, so that an error which it throws is no
  // evidence against the old code.
  const isHelper = (file: string): boolean => (changed.get(file) ?? roles.roleOf(file).role) === 'test';
  const { root, top } = change.repository;
  const once = (recipe: () => Promise<ArmRecipe>): (() => Promise<MaybeArm>) => {
    let arm: Promise<MaybeArm> | undefined;
    return () => (arm ??= orRefusal(recipe().then((made) => arms.build(made))));
  };
  const product = files.filter(({ role }) => role !== 'test');
  return {
    context,
    arms,
    armLock: new ArmLock(),
    files,
    addedCode,
    rules: {
      assertionErrors: context.settings.assertionErrors,
      underTest: product.map(({ file }) => file),
      isTestCode: isHelper,
    },
    locations: {
      live: arms.live,
      arms: arms.folder,
      changed: new Set(product.map(({ file }) => rootRelative(top, join(root, file)))),
    },
    fix,
    base,
    bridge: once(async () =>
      (await import('./bridge/bridge.ts')).bridgeRecipe(baseRecipe(change, files), addedCode),
    ),
    old: once(async () => ({ name: 'old', commit: change.base })),
    isHelper,
  };
}

/**
 * Finds the same test file in another arm, or undefined if that arm's runner does not collect it.
 * The file is launched as on the fix, so that a changed test script cannot be mistaken for a bug.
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
