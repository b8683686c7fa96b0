// Finds the exports, members and files that a test uses and the old code lacks.
import type { Node } from 'oxc-parser';
import { testSpans } from '../../source/test-spans.ts';
import { EVERYTHING, usesOfExport, usesOfTest, type Import, type Uses } from '../../source/uses.ts';
import type { Modules } from '../arms/modules.ts';
import type { AddedCode } from './added-code.ts';

/** What a test uses and the base lacks. */
export interface MissingOnBase {
  /** An export, a member or a file that the bridge can add. */
  bridgeable?: string;
  unbridgeable?: string;
}

export interface MissingSearch {
  addedCode: AddedCode;
  fix: Modules;
  /** Absent if the base arm could not be made. */
  base?: Modules;
  isHelper(file: string): boolean;
}

/** Whether a bridge would differ from the base. */
export function isBridgeable({ files, modules }: AddedCode): boolean {
  return files.length > 0 || modules.length > 0;
}

/** For the tests of a file, by the line that declares each, what they use that the base lacks. */
export function missingOnBaseIn(
  file: string,
  lines: readonly (number | undefined)[],
  search: MissingSearch,
): Map<number | undefined, MissingOnBase> {
  const { addedCode, fix } = search;
  const script = isBridgeable(addedCode) || addedCode.innerMethods.size > 0 ? fix.script(file) : undefined;
  if (!script) return new Map();
  const spans = testSpans(
    script,
    lines.filter((line) => line !== undefined),
  );
  const tests = [...spans.values()].map(({ node }) => node);
  const missingOf = (test: Node | undefined): MissingOnBase => {
    const reached = throughHelpers(file, usesOfTest(script, test, tests), search);
    const methods = reached.flatMap(({ uses }) => [...uses.methods]);
    return {
      bridgeable: reached.map(({ from, uses }) => firstLacking(from, uses, search)).find(Boolean),
      unbridgeable: methods.find((name) => addedCode.innerMethods.has(name)),
    };
  };
  return new Map([...new Set(lines)].map((line) => [line, missingOf(spans.get(line ?? 0)?.node)]));
}

function throughHelpers(file: string, own: Uses, search: MissingSearch): { from: string; uses: Uses }[] {
  const reached = [{ from: file, uses: own }];
  const seen = new Set<string>();
  // An array's iterator also visits what is added on the way.
  for (const { from, uses } of reached) {
    for (const { specifier, path } of uses.imports) {
      const found = search.fix.resolve(from, specifier);
      if (found.kind !== 'project' || !search.isHelper(found.file)) continue;
      const [script, key] = [search.fix.script(found.file), JSON.stringify([found.file, path])];
      if (script && !seen.has(key)) reached.push({ from: found.file, uses: usesOfExport(script, path) });
      seen.add(key);
    }
  }
  return reached;
}

function firstLacking(from: string, uses: Uses, search: MissingSearch): string | undefined {
  const { members, files } = search.addedCode;
  const named = (name: string): boolean => uses.properties.has(name) || uses.strings.has(name);
  const spelled = (file: string): boolean =>
    [...uses.strings].some(
      (text) => text !== '' && `/${file}`.endsWith(`/${text.replace(/^(?:\.*\/)+/, '')}`),
    );
  return (
    uses.imports.map((used) => lackingImport(from, used, search)).find(Boolean) ??
    members.find(({ name }) => named(name))?.name ??
    files.find(({ file }) => spelled(file))?.file
  );
}

function lackingImport(from: string, { specifier, path }: Import, search: MissingSearch): string | undefined {
  const { addedCode, fix, base } = search;
  const now = fix.resolve(from, specifier);
  if (!base || now.kind === 'foreign' || (now.kind === 'project' && search.isHelper(now.file)))
    return undefined;
  const [name, property] = path;
  if (now.kind === 'unresolved') {
    const names = [...addedCode.exportNames].filter((added) => added !== 'default');
    return names.find((added) => name === EVERYTHING || path.includes(added));
  }
  const old = base.resolve(from, specifier);
  if (old.kind !== 'project') return now.file;
  if (name === undefined) return undefined;

  const [had, has] = [base.exportsOf(old.file), fix.exportsOf(now.file)];
  const added = [...has].filter((exported) => !had.has(exported));
  // The default import of a CommonJS module is the whole of it.
  const [first = name, second] = name === 'default' && !has.has(name) ? [property] : path;
  if (first === EVERYTHING) return added[0];
  // If the text does not show its exports, as in build output, match the name against those that
  // the change adds.
  if (!had.has(first) && (has.has(first) || addedCode.exportNames.has(first))) return first;
  return added.find((exported) =>
    second === EVERYTHING ? exported.startsWith(`${first}.`) : exported === `${first}.${second}`,
  );
}
