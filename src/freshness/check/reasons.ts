// Puts into words why a result is not current, and why an input counts more widely than the run
// used it.
import { clipReason } from '../../model/reason.ts';
import type { Doubt, InputKind, Widening } from '../../model/record.ts';
import type { InputChange, Check } from './checker.ts';

const MOST_CAUSES = 20;

const CHANGES: Record<InputKind, (key: string) => string> = {
  module: (key) => `${key} changed`,
  file: (key) => `${key} changed, appeared or was removed`,
  manifest: (key) => `${key} changed, appeared or was removed`,
  folder: (key) => `the entries of the folder ${key} changed`,
  entry: (key) => `${key} appeared, was removed or leads elsewhere`,
  size: (key) => `${key} appeared, was removed or changed its size`,
  status: (key) => `the mode, owner or times of ${key} changed`,
  git: (key) => `HEAD, a ref or the index of the repository${key === '.' ? '' : ` at ${key}`} changed`,
  names: (key) => `a file below ${key} appeared or was removed`,
  tree: (key) => `a file ${key === '.' ? 'in the project' : `below ${key}`} changed`,
  collected: () => 'a test file that shares its process appeared or was removed',
  import: (key) => `an import of ${key} may now mean another file`,
  namesakes: (key) => `a file named ${key}, which an import could mean, appeared or was removed`,
  package: (key) => `the installed package ${key.slice(key.lastIndexOf(' ') + 1)} changed`,
  variable: (key) => `the variable ${key} changed`,
  variables: (key) => `a variable ${key ? `that begins with ${key} ` : ''}changed`,
  declared: () => 'a file that the setting "inputs" names changed',
  workspace: () => 'its workspace, test script or settings changed',
  version: (key) => `the version of ${key} changed`,
};

const WIDENINGS: Record<Widening, string> = {
  'test-code': 'test code counts as a whole',
  'source-read': 'its source text was read',
  'unknown-transform':
    'any edit to the file counts, because a loader or transform may let one function’s code affect the rest of it',
  'not-a-script': 'it is not a script, and so counts as a whole',
  'loaded-elsewhere': 'a child process or a worker thread used it',
  'read-by-plugin': 'a plugin used it while transforming a module',
  'unrecorded-process': 'a program that reports nothing was started, and it may read any file',
  'load-failed': 'the test file failed to load, so every module counts as a whole',
  'failed-lookup': 'an import found no module',
  'stack-read': 'a stack trace was read, so its line numbers count too',
  'comments-read': 'a plugin may read comments and types, so those count too',
  'variables-listed': 'the variables were listed or passed on',
  shared: 'the whole workspace depends on it',
};

/**
 * Lists the reasons why a result is not current. A list that is cut ends with how many were left
 * out.
 */
export function causesOf(checks: readonly Check[]): string[] {
  const doubts = checks.flatMap(({ doubt }) => (doubt ? [describeDoubt(doubt)] : []));
  const changes = checks.flatMap((check) => check.changes.map(describeChange));
  const causes = [...new Set([...doubts, ...changes])];
  const more = causes.length > MOST_CAUSES ? [`and ${causes.length - MOST_CAUSES} more`] : [];
  return [...causes.slice(0, MOST_CAUSES).map(clipReason), ...more];
}

/** A clause, such as `src/fee.ts changed in fee`. */
function describeChange({ input, functions }: InputChange): string {
  const names = [...new Set(functions?.map((name) => name || 'an unnamed function'))];
  return CHANGES[input.kind](input.key) + (names.length > 0 ? ` in ${names.join(', ')}` : '');
}

export function describeWidening(code: Widening): string {
  return WIDENINGS[code];
}

function describeDoubt({ code, key = 'an input' }: Doubt): string {
  if (code === 'incomplete') return 'the run left no complete record of its inputs';
  return code === 'unreadable' ? `${key} cannot be read` : `${key} changed while it ran`;
}
