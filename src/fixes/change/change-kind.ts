// Classifies a change from its files alone: whether it is worth running, and whether it is new
// code.
import { onlyAddsDeclarations } from '../../source/additions.ts';
import { scriptOf } from '../../source/nodes.ts';
import type { ChangedFile } from './changed-files.ts';
import type { DeclineCode } from '../../judge/change.ts';

const FEATURE = /^feat(?:ure)?(?:\([^)]*\))?!?:/i;
const NO_FIX = /^(?:refactor|style|chore|perf|docs|tests?|build|ci)(?:\([^)]*\))?!?:/i;

/** Why a change is not worth running, if that is so. */
export function declineOf(files: readonly ChangedFile[]): DeclineCode | undefined {
  const has = (...roles: ChangedFile['role'][]): boolean => files.some(({ role }) => roles.includes(role));
  if (files.length === 0) return 'no-change';
  if (has('source', 'dependency', 'tooling'))
    return files.some(({ role, after }) => role === 'test' && after) ? undefined : 'no-tests';
  if (has('types')) return 'only-types';
  return has('docs', 'build') ? 'only-docs-or-build' : 'only-tests';
}

/** Whether an edit that changes nothing at run time is more than one of comments and layout. */
export function changesTypes({ file, role, oldText, newText }: ChangedFile): boolean {
  const [old, now] = [oldText, newText].map((text) =>
    JSON.stringify(scriptOf(file, text)?.program.body, (key, value: unknown) =>
      /^(?:start|end|raw)$/.test(key) || typeof value === 'bigint' ? undefined : value,
    ),
  );
  return role === 'types' && old !== now;
}

export function readsAsFeature(subject: string): boolean {
  return FEATURE.test(subject);
}

/** Whether a change is a feature, or only adds files and declarations. */
export function isNewCode(subjects: readonly string[], files: readonly ChangedFile[]): boolean {
  if (subjects.some(readsAsFeature)) return true;
  const source = files.filter(({ role }) => role === 'source');
  return source.length > 0 && source.every(onlyAdds);
}

/** Whether the subject of each commit of a change says that it mends no bug. */
export function isNoFix(subjects: readonly string[]): boolean {
  return subjects.length > 0 && subjects.every((subject) => NO_FIX.test(subject));
}

function onlyAdds({ file, before, after, oldText, newText }: ChangedFile): boolean {
  if (!before || !after) return !before;
  const [old, now] = [scriptOf(file, oldText), scriptOf(file, newText)];
  return old !== undefined && now !== undefined && oldText !== newText && onlyAddsDeclarations(old, now);
}
