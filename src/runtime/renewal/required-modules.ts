// Links and evaluates ES modules without waiting, as `require` does.
import type { Module as VmModule } from 'node:vm';
import { abandonRun } from '../abandon.ts';
import { SourceTextModule } from './vm-modules.ts';

interface LinkedAtOnce {
  moduleRequests: { specifier: string; attributes: object }[];
  linkRequests(modules: VmModule[]): void;
  instantiate(): void;
  hasAsyncGraph(): boolean;
}

export type ModuleFor = (specifier: string, importer: VmModule, attributes: object) => VmModule;

/** Whether `vm` can do what `require` does, as from Node 24.9 on. `SourceTextModule` is missing in a process that renews nothing. */
export const CAN_REQUIRE =
  Reflect.get(process.features, 'require_module') === true &&
  'hasAsyncGraph' in ((SourceTextModule as typeof SourceTextModule | undefined)?.prototype ?? {});

/** Node gives this in place of a module with a default export, so that compiled imports find that export. */
const MARKED_AS_ES_MODULE = "export * from 'm'; export { default } from 'm'; export const __esModule = true;";

// Taken before any test can replace it.
const { hasOwn } = Object;

/** What `require` returns for a module. Whatever fails abandons the run, so that Node itself words the error. */
export function requireAtOnce(module: VmModule, moduleFor: ModuleFor): unknown {
  const namespace = evaluateAtOnce(module, moduleFor);
  if (hasOwn(namespace, 'module.exports')) return Reflect.get(namespace, 'module.exports');
  if (!hasOwn(namespace, 'default') || hasOwn(namespace, '__esModule')) return namespace;
  return evaluateAtOnce(new SourceTextModule(MARKED_AS_ES_MODULE), () => module);
}

function evaluateAtOnce(root: VmModule, moduleFor: ModuleFor): object {
  const linked = root as VmModule & LinkedAtOnce;
  if (root.status !== 'evaluated') linkAtOnce(linked, moduleFor);
  // Node rejects a top-level `await` even in a module that `import` has evaluated before.
  if (linked.hasAsyncGraph()) abandonRun();
  root.evaluate().catch(abandonRun);
  return root.status === 'evaluated' ? root.namespace : abandonRun();
}

function linkAtOnce(root: VmModule & LinkedAtOnce, moduleFor: ModuleFor): void {
  const graph = new Set<VmModule>([root]);
  for (const module of graph) {
    if (module.status !== 'unlinked' || !(module instanceof SourceTextModule)) continue;
    const linking = module as VmModule & LinkedAtOnce;
    const imported = linking.moduleRequests.map(({ specifier, attributes }) =>
      moduleFor(specifier, module, attributes),
    );
    linking.linkRequests(imported);
    for (const one of imported) graph.add(one);
  }
  root.instantiate();
}
