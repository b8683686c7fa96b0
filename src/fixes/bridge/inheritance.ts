import { outlineOf } from '../../source/declarations.ts';
import { isClass, ownersIn } from '../../source/members.ts';
import { pathOf } from '../../source/nodes.ts';
import type { Modules } from '../arms/modules.ts';

/** Whether a class that a module declares gets a member from a class above it. */
export function inherits(
  modules: Modules,
  file: string,
  owner: string,
  name: string,
  seen = new Set<string>(),
): boolean {
  const script = modules.script(file);
  const node = script?.program.body.flatMap(ownersIn).find((found) => found.name === owner)?.node;
  const [parent] = node && isClass(node) && node.superClass ? pathOf(node.superClass) : [];
  if (name in Object.prototype) return true;
  return parent !== undefined && hasMember(modules, file, 'local', parent, name, seen);
}

function hasMember(
  modules: Modules,
  file: string,
  kind: 'local' | 'export',
  owner: string,
  name: string,
  seen: Set<string>,
): boolean {
  const [script, key] = [modules.script(file), JSON.stringify([file, kind, owner])];
  if (!script || seen.has(key)) return false;
  seen.add(key);
  const { declarations, members } = outlineOf(script);
  const declared = declarations.find((found) => found.kind === kind && found.name === owner);
  if (declared?.from) {
    const found = modules.resolve(file, declared.from.specifier);
    return (
      found.kind === 'project' && hasMember(modules, found.file, 'export', declared.from.name, name, seen)
    );
  }
  if (!declared) return name in Object((Reflect.get(globalThis, owner) as { prototype?: object })?.prototype);
  const local = declared.local ?? owner;
  return (
    members.some((found) => found.owner === local && found.name === name) ||
    inherits(modules, file, local, name, seen)
  );
}
