// Narrows the inputs of a type checker, which reads every file of its program although most cannot
// affect a given test.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { isTypeDeclarations, isTypeScript } from '../../model/endings.ts';
import type { Seen } from '../../model/record.ts';
import { digestOf } from '../../project/digests.ts';
import { Resolver } from '../../project/resolver.ts';
import { findPackage } from '../../runners/shared/packages.ts';
import { scriptOf, stringOf, walk } from '../../source/nodes.ts';
import type { Disk } from '../check/disk.ts';

const REACHES_OTHERS = /\bdeclare\s+(?:global|module)\b|\/\/\/\s*<reference|\bexport\s+as\s+namespace\b/;

interface Typed {
  /** True if the file declares something for files that do not import it. */
  global: boolean;
  /** The specifiers of the file's imports, including imports of types. */
  specifiers: string[];
}

/** The parsed files, by a digest of their name and text. */
const known = new Map<string, Typed | undefined>();
const MOST_KNOWN = 20_000;

/**
 * Ignores the function bodies of a file that only the type checker read, unless a loaded module or
 * a file with global declarations imports it. Without such an import, its bodies cannot decide a
 * type that the loaded modules use.
 */
export function withTypesNarrowed(inputs: readonly Seen[], disk: Disk): readonly Seen[] {
  const isChecked = ({ by, kind, key }: Seen): boolean =>
    by === 'checker' && kind === 'file' && isTypeScript(key);
  const checked = new Set(inputs.filter(isChecked).map(({ key }) => key));
  if (checked.size === 0) return inputs;
  const loaded = inputs.flatMap(({ kind, key }) => (kind === 'module' && isTypeScript(key) ? [key] : []));
  const reached = reachedFrom(
    [...loaded, ...[...checked].filter((file) => typedOf(file, disk)?.global ?? true)],
    disk,
  );
  return inputs.map((seen) =>
    reached && isChecked(seen) && !reached.has(seen.key) ? { ...seen, kind: 'module', functions: [] } : seen,
  );
}

/**
 * The files that these import, directly or not. Returns undefined if an import cannot be followed.
 */
function reachedFrom(start: readonly string[], disk: Disk): Set<string> | undefined {
  const resolver = new Resolver(disk.root);
  const reached = new Set(start);
  // A set's iterator also visits what is added on the way.
  for (const file of reached) {
    const typed = typedOf(file, disk);
    if (!typed) return undefined;
    for (const specifier of typed.specifiers) {
      const found = [specifier, `${specifier.replace(/\.js$/, '')}.d.ts`]
        .map((name) => resolver.resolve(file, name))
        .find(({ kind }) => kind !== 'unresolved');
      if (found?.kind === 'project' && isTypeScript(found.file)) reached.add(found.file);
      // The types of a linked package may lie elsewhere than its code.
      else if (
        found
          ? found.kind === 'project' && !specifier.startsWith('.')
          : !hasTypesPackage(specifier, file, disk)
      )
        return undefined;
    }
  }
  return reached;
}

function hasTypesPackage(specifier: string, from: string, disk: Disk): boolean {
  const name = /^(?:@([^/]+)\/)?(\w[^/]*)/.exec(specifier)?.slice(1).filter(Boolean).join('__');
  return !!name && findPackage(`@types/${name}`, disk.path(posix.dirname(from))) !== undefined;
}

function typedOf(file: string, disk: Disk): Typed | undefined {
  let text: string;
  try {
    text = readFileSync(disk.path(file), 'utf8');
  } catch {
    return undefined;
  }
  const key = digestOf(`${file}\0${text}`);
  if (known.size > MOST_KNOWN) known.clear();
  if (!known.has(key)) known.set(key, parseTyped(file, text));
  return known.get(key);
}

function parseTyped(file: string, text: string): Typed | undefined {
  const program = scriptOf(file, text)?.program;
  if (!program) return undefined;
  const specifiers = new Set<string | undefined>();
  walk(program, (node) => {
    if ('source' in node) specifiers.add(stringOf(node.source));
    if (node.type === 'TSExternalModuleReference') specifiers.add(stringOf(node.expression));
  });
  const isModule = program.body.some(({ type }) => /^(?:Import|Export)\w*Declaration$/.test(type));
  return {
    global: !isModule || isTypeDeclarations(file) || REACHES_OTHERS.test(text),
    specifiers: [...specifiers].filter((specifier) => specifier !== undefined),
  };
}
