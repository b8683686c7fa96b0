import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { bridgeText } from '../../source/bridge-text.ts';
import type { ArmRecipe } from '../arms/arms.ts';
import { makeFolder } from '../arms/checkout.ts';
import { link } from '../arms/install-links.ts';
import type { ModuleWithAdditions, AddedCode } from './added-code.ts';

/** The recipe of the bridge arm: the base arm plus the new files and declarations. */
export function bridgeRecipe(base: ArmRecipe, addedCode: AddedCode): ArmRecipe {
  const added = addedCode.files.filter(({ renamedFrom }) => renamedFrom === undefined);
  return {
    name: 'bridge',
    commit: base.commit,
    overlay: [...(base.overlay ?? []), ...added],
    edit(root) {
      for (const module of addedCode.modules) {
        makeFolder(root, dirname(module.oldFile));
        writeFileSync(join(root, module.oldFile), textOf(module));
      }
      // Link a renamed file to its old name, because a copy would be a second module beside the one
      // that the old code imports.
      for (const { file, renamedFrom } of addedCode.files) {
        if (renamedFrom === undefined) continue;
        makeFolder(root, dirname(file));
        rmSync(join(root, file), { recursive: true, force: true });
        link(join(root, renamedFrom), join(root, file));
      }
    },
  };
}

function textOf({ file, oldFile, before, after, additions }: ModuleWithAdditions): string {
  const [from, to] = [posix.dirname(oldFile), posix.dirname(file)];
  return bridgeText(before, after, additions, (specifier) =>
    specifier.startsWith('.') && from !== to
      ? `./${posix.relative(from, posix.join(to, specifier))}`
      : specifier,
  );
}
