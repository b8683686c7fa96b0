import type { OldCode } from '../judge/fix.ts';
import { lineChanges } from '../source/line-changes.ts';
import { alteredAt, signaturesOf, type Signature } from '../source/parameters.ts';
import type { ChangedFile } from './change/changed-files.ts';
import type { Modules } from './arms/modules.ts';

/**
 * Lets the judge ask about a stack frame from the base arm or the bridge: whether its line was
 * added, and whether its function's parameters were altered.
 */
export function oldCodeOf(files: readonly ChangedFile[], old: Modules, fix: Modules): OldCode {
  const source = files.filter(({ role }) => role !== 'test');
  const signatures = (modules: Modules, file: string): Signature[] => {
    const script = modules.script(file);
    return script ? signaturesOf(script) : [];
  };
  return {
    isAdded({ file, line }) {
      const changed = source.find((entry) => entry.file === file);
      if (!changed) return false;
      const added = lineChanges(changed.oldText ?? '', old.text(file) ?? '');
      return added.some((change) => change.line <= line && line < change.line + change.added.length);
    },
    alteredFunction(frame) {
      const before = signatures(old, frame.file);
      const own = signatures(fix, frame.file);
      // A function may have moved to another file of the change.
      const moved = source
        .filter(({ after }) => after)
        .flatMap(({ file }) => signatures(fix, file))
        .filter(({ path }) => path !== '' && !own.some((signature) => signature.path === path));
      const altered = alteredAt(before, [...own, ...moved], frame);
      return altered && (altered.path.split('.').filter(Boolean).join('.') || 'default');
    },
  };
}
