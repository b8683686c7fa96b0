import { copyFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { bridgeText } from '../../source/bridge-text.ts';
import type { ArmRecipe } from '../arms/arms.ts';
import { makeFolder } from '../arms/checkout.ts';
import { remove } from '../../process/held-files.ts';
import { textOf } from '../../project/files.ts';
import { link } from '../../project/links.ts';
import { forwardingText } from '../../source/forwarding-text.ts';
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
        writeFileSync(join(root, module.oldFile), bridgedText(module));
      }
      // Link a renamed file to its old name, because a copy would be a second module beside the one
      // that the old code imports.
      for (const { file, renamedFrom } of addedCode.files) {
        if (renamedFrom === undefined) continue;
        makeFolder(root, dirname(file));
        remove(join(root, file));
        link(join(root, renamedFrom), join(root, file), () => forward(root, file, renamedFrom));
      }
    },
  };
}

/** Where Windows makes no link, the new name is a module that hands on the exports of the old one. */
function forward(root: string, file: string, oldFile: string): void {
  const specifier = `./${posix.relative(posix.dirname(file), oldFile)}`;
  const text = forwardingText(oldFile, textOf(join(root, oldFile)), specifier);
  if (text === undefined) copyFileSync(join(root, oldFile), join(root, file));
  else writeFileSync(join(root, file), text);
}

function bridgedText({ file, oldFile, before, after, additions }: ModuleWithAdditions): string {
  const [from, to] = [posix.dirname(oldFile), posix.dirname(file)];
  return bridgeText(before, after, additions, (specifier) =>
    specifier.startsWith('.') && from !== to
      ? `./${posix.relative(from, posix.join(to, specifier))}`
      : specifier,
  );
}
