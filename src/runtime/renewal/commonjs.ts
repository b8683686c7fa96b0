// Evaluates CommonJS files again without compiling them again, nor resolving and reading those of packages.
import Module, { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction, type Module as VmModule } from 'node:vm';
import { isInstalled } from '../../project/paths.ts';
import { intercept } from '../intercept.ts';

export interface CommonJsHost {
  /** Whether the file is one that is evaluated afresh. */
  evaluates(file: string): boolean;
  /** Records a file that is not read this time. */
  loaded(file: string): void;
  importDynamically(specifier: string, parentUrl: string, attributes: object): Promise<VmModule>;
  /** The file has turned out to be an ES module. Gives what `require` returns, or nothing to leave that to Node. */
  requireEsModule(file: string, text: string, isHooked: boolean): { exports: unknown } | undefined;
}

type NodeModule = Module & { _compile(text: string, file: string, format?: string): unknown };
type Wrapper = (...args: unknown[]) => unknown;

const PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname'];

// Taken before any test can replace them.
const { apply } = Reflect;
const { assign } = Object;
const compile = compileFunction;

/** Node's own loader stays in charge, so cycles, errors and hooks are handled as ever. */
export function cacheCommonJs(host: CommonJsHost): void {
  // A project file may have another text in each run, and its look-ups are inputs.
  const isCached = (file: string): boolean => isInstalled(file) && host.evaluates(file);
  const resolved = new Map<string, unknown>();
  const compiled = new Map<string, { text: string; wrapper: Wrapper; require: NodeJS.Require }>();

  intercept(Module, '_resolveFilename', (args, call) => {
    const [request, parent, , options] = args as [string, Module | undefined, boolean, unknown];
    if (options !== undefined || !parent?.filename || !isCached(parent.filename)) return call(args);
    const key = `${parent.filename}\0${request}`;
    if (!resolved.has(key)) resolved.set(key, call(args));
    return resolved.get(key);
  });

  intercept(Reflect.get(Module, '_extensions') as object, '.js', (args, call) => {
    const [module, file] = args as [NodeModule, string];
    const known = compiled.get(file);
    // A hook that replaces `_compile` expects the text on disk.
    if (!known || !isCached(file) || Object.hasOwn(module, '_compile')) return call(args);
    host.loaded(file);
    return module._compile(known.text, file);
  });

  intercept(Module.prototype, '_compile', (args, call, self) => {
    const [text, file, format] = args as Parameters<NodeModule['_compile']>;
    const module = self as NodeModule;
    const asEsModule = (): unknown => {
      const required = host.requireEsModule(file, text, Object.hasOwn(module, '_compile'));
      return required ? void assign(module, required) : call(args);
    };
    if (format === 'module') return asEsModule();
    if (!host.evaluates(file)) return call(args);
    let known = compiled.get(file);
    if (known?.text !== text) {
      const wrapper = wrapperOf(text, file, host);
      if (!wrapper) return asEsModule();
      known = { text, wrapper, require: createRequire(file) };
      if (!Object.hasOwn(module, '_compile')) compiled.set(file, known);
    }
    const require = assign((id: string): unknown => module.require(id), known.require, {
      main: Reflect.get(process, 'mainModule') as unknown,
    });
    return apply(known.wrapper, module.exports, [module.exports, require, module, file, dirname(file)]);
  });
}

/** The function that evaluates a text as CommonJS. Nothing if the text has other syntax. */
export function wrapperOf(text: string, file: string, host?: CommonJsHost): Wrapper | undefined {
  const importModuleDynamically =
    host &&
    ((specifier: string, _: unknown, attributes: object) =>
      host.importDynamically(specifier, pathToFileURL(file).href, attributes));
  try {
    return compile(text, PARAMETERS, { filename: file, importModuleDynamically }) as Wrapper;
  } catch {
    return undefined;
  }
}
