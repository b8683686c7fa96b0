import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { bridgeText } from '../source/bridge-text.ts';
import type { Recipe } from './arms.ts';
import { makeFolder } from './checkout.ts';
import { link } from './install-links.ts';
import type { GrownModule, Novelty } from './novelty.ts';

/** The recipe of the bridge arm: the base arm plus the new files and declarations. */
export function bridgeRecipe(base: Recipe, novelty: Novelty): Recipe {
  const added = novelty.files.filter(({ renamedFrom }) => renamedFrom === undefined);
  return {
    name: 'bridge',
    commit: base.commit,
    overlay: [...(base.overlay ?? []), ...added],
    edit(root) {
      for (const module of novelty.modules) {
        makeFolder(root, dirname(module.oldFile));
        writeFileSync(join(root, module.oldFile), textOf(module));
      }
      // Link a renamed file to its old name, because a copy would be a second module beside the one
      // that the old code imports.
      for (const { file, renamedFrom } of novelty.files) {
        if (renamedFrom === undefined) continue;
        makeFolder(root, dirname(file));
        rmSync(join(root, file), { recursive: true, force: true });
        link(join(root, renamedFrom), join(root, file));
      }
    },
  };
}

function textOf({ file, oldFile, before, after, additions }: GrownModule): string {
  const [from, to] = [posix.dirname(oldFile), posix.dirname(file)];
  return bridgeText(before, after, additions, (specifier) =>
    specifier.startsWith('.') && from !== to
      ? `./${posix.relative(from, posix.join(to, specifier))}`
      : specifier,
  );
}
