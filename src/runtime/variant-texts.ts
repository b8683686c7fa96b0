import nodePath from 'node:path';
import { nameKey, spelledOnDisk } from '../project/paths.ts';
import { withRealFiles } from './real-files.ts';

// oxlint-disable-next-line typescript/unbound-method -- it does not use `this`
const { basename } = nodePath;

/**
 * The texts of a variant by their files' absolute paths. A file is found under every spelling that the disk takes,
 * since on Windows and macOS `import './Fee.js'` loads `fee.js`.
 */
export class VariantTexts extends Map<string, string> {
  override get(path: string): string | undefined {
    const exact = super.get(path);
    if (exact !== undefined) return exact;
    const name = nameKey(basename(path));
    for (const [other, text] of this) {
      const isNamesake = nameKey(basename(other)) === name;
      if (isNamesake && withRealFiles(() => spelledOnDisk(other) === spelledOnDisk(path))) return text;
    }
    return undefined;
  }

  override has(path: string): boolean {
    return this.get(path) !== undefined;
  }
}
