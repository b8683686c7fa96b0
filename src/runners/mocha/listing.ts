// The entry of the process that has the project's Mocha read its options and collect its files.
import { statSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { join, posix, resolve } from 'node:path';
import { format } from 'node:util';
import { escapePath } from 'tinyglobby';
import type { TestPatterns } from '../../model/record.ts';
import { isInstalled, rootRelative } from '../../project/paths.ts';
import { splitPatterns } from '../../project/patterns.ts';
import { intercept } from '../../runtime/intercept.ts';
import type { Listing, OpenRequest } from '../shared/executor/protocol.ts';
import { ExecutorRecorder } from '../shared/executor/recorder.ts';
import { serveListing } from '../shared/executor/serve.ts';
import { inputRecord } from '../shared/input-record.ts';
import { collectedFiles, testPatternsOf } from '../shared/listing.ts';
import { preloadsOf } from '../shared/preloads.ts';
import { argumentsOf, type MochaListing } from './launch.ts';
import { lib, MOCHA_FILES, startCommand, takeOverCommand, type Options } from './worker/internals.ts';

interface NodeFlags {
  isNodeFlag(name: string): boolean;
  unparseNodeFlags(flags: object): string[];
}

const TS_NODE = Symbol.for('ts-node.register.instance');

serveListing(async (request): Promise<MochaListing> => {
  const { root, workspace, launch, install } = request;
  const recorder = new ExecutorRecorder(MOCHA_FILES, () => false);
  const args = argumentsOf(launch);
  const taken = takeOverCommand(install);
  const given = await Promise.race([
    rejection(),
    recorder.sharing(async () => (startCommand(install, args), taken.options)),
  ]);
  const options = recorder.unrecorded(() => ({ ...given, ...specOf(given, launch.patterns) }));

  const folder = join(root, workspace);
  const nodeOptions = [...launch.nodeOptions, ...nodeOptionsOf(install, args)];
  const [firstPaths, paths] = [
    (options.file ?? []).map((file) => located(resolve(file))),
    collect(install, options),
  ];
  const required = (options.require ?? []).filter((specifier) => !changesNoModule(specifier, folder));
  const preloads = preloadsOf(folder, { ...launch, nodeOptions }, required);
  for (const path of preloads.data) recorder.shared.log.read(path);
  const tsNode = Reflect.get(process, TS_NODE) as
    | { options: { transpileOnly?: boolean; swc?: boolean } }
    | undefined;
  const listing: Listing = {
    testFiles: collectedFiles(root, workspace, paths),
    unsupported: [],
    setupFiles: [...preloads.setup, ...firstPaths].map((path) => rootRelative(root, path)),
    patterns: [patternsOf(request, options)],
    inputs: inputRecord(root, recorder.sharedSoFar()),
    keepsBodiesLocal: preloads.transform !== 'other',
    checksTypes: tsNode ? !tsNode.options.transpileOnly && !tsNode.options.swc : undefined,
  };
  const isParallel = !!options.parallel && (options.jobs ?? Infinity) > 1;
  return { ...listing, firstPaths, nodeOptions, preloads, isParallel };
});

/** Rejects if Mocha ends the process, with what it said last. Its whole help comes before that. */
function rejection(): Promise<never> {
  let said = '';
  intercept(console, 'error', (words) => void (said = format(...words).trim()));
  return new Promise((_, reject) => {
    intercept(process, 'exit', (args, call) => {
      if (!process.connected) return call(args);
      reject(new Error(said));
      throw new Error(said);
    });
  });
}

/** The patterns of the settings replace Mocha's own. */
function specOf({ ignore = [] }: Options, patterns: string[] | undefined): Partial<Options> {
  if (!patterns) return {};
  const { include, exclude } = splitPatterns(patterns);
  return { spec: include, ignore: [...ignore, ...exclude] };
}

/** The options for which Mocha's command would start Node again. Those of the debugger are left out. */
function nodeOptionsOf(install: string, args: string[]): string[] {
  const all = lib<{ loadOptions(args: string[]): Record<string, unknown> }>(
    install,
    'cli/options',
  ).loadOptions(args);
  const flags = lib<NodeFlags>(install, 'cli/node-flags');
  const own = Object.entries(all).filter(([name]) => flags.isNodeFlag(name));
  const named = all['node-option'] as string[] | undefined;
  const words =
    named?.map((option) => `--${option}`) ??
    flags.unparseNodeFlags(
      Object.fromEntries(own.map(([name, value]) => [name.replace(/^v8-(?!options)/, ''), value])),
    );
  return words.filter((word) => !word.startsWith('--inspect'));
}

/** The absolute paths of the test files, in Mocha's order. */
function collect(install: string, { spec, extension, ignore = [], recursive, sort }: Options): string[] {
  // Mocha ends the process if it finds no file at all, so it is given one.
  const file = [join(install, 'package.json')];
  const found = lib<(options: object) => string[] | { files: string[] }>(
    install,
    'cli/collect-files',
  )({
    spec,
    extension,
    ignore,
    recursive,
    sort,
    file,
  });
  return [...new Set((Array.isArray(found) ? found : found.files).slice(1))];
}

/** A file of `--file`, whose extension may be left out. */
function located(path: string): string {
  return createRequire(path).resolve(path);
}

/** Loads an installed module of `--require`, and says whether the loaders are as they were. False for any other module. */
function changesNoModule(specifier: string, folder: string): boolean {
  const load = createRequire(join(folder, 'package.json'));
  const loader = Module as unknown as {
    _extensions: Record<string, unknown>;
    prototype: { _compile: unknown };
  };
  const hooks = (): unknown[] => [...Object.values(loader._extensions), loader.prototype._compile];
  const before = hooks();
  let isRegistered = false;
  for (const name of ['register', 'registerHooks']) intercept(Module, name, () => void (isRegistered = true));
  Module.syncBuiltinESMExports();
  try {
    if (/^tsx\b/.test(specifier) || !isInstalled(load.resolve(specifier))) return false;
    load(specifier);
  } catch {
    // The run loads it too, and reports what goes wrong.
    return false;
  }
  return !isRegistered && hooks().every((hook, at) => hook === before[at]);
}

/** Patterns that tell whether Mocha would collect a new file. */
function patternsOf({ root, workspace }: OpenRequest, options: Options): TestPatterns {
  const folder = join(root, workspace);
  const endings = options.extension.map((ending) => (ending.startsWith('.') ? ending : `.${ending}`));
  const include = options.spec.flatMap((spec) => {
    const status = statSync(spec, { throwIfNoEntry: false });
    const path = status ? escapePath(rootRelative(folder, resolve(spec))) : posix.normalize(spec);
    if (status?.isDirectory())
      return endings.map((ending) => posix.join(path, options.recursive ? '**' : '', `*${ending}`));
    return status || /[*?[{(]/.test(spec) ? path : [path, ...endings.map((ending) => path + ending)];
  });
  const exclude = ['**/.*', ...(options.ignore ?? []).map((pattern) => posix.normalize(pattern))];
  return testPatternsOf(workspace, { include, exclude });
}
