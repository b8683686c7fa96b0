import type * as VitestNode from 'vitest/node';
import type { Launch } from '../../../model/workspace.ts';
import { importFrom } from '../worker/internals.ts';
import type { Recording } from '../../shared/executor/recorder.ts';
import { rejectUnknownOptions } from './unknown-options.ts';

export interface Instance {
  api: typeof VitestNode;
  vitest: VitestNode.Vitest;
  /** The test script's own file filters. */
  filters: string[];
}

/** Options of a test script that choose among files or results, write something, or wait for a person. */
const DROPPED =
  /^(?:changed|related|shard|outputFile|reporter|ui|open|inspect\w*|standalone|mergeReports|clearCache|--)$/;

/** Loads the config as the launch would, with every option off that would write a file or change which tests run. */
export async function createInstance(install: string, launch: Launch, shared: Recording): Promise<Instance> {
  process.env['TEST'] = 'true';
  process.env['VITEST'] = 'true';
  process.env['NODE_ENV'] ??= 'test';
  const api = await importFrom<typeof VitestNode>(install, 'node.js');
  await rejectUnknownOptions(install, launch.args);
  const { filter, options } = api.parseCLI(['vitest', ...launch.args], { allowUnknownOptions: true });
  const overrides = {
    ...Object.fromEntries(Object.entries(options).filter(([name]) => !DROPPED.test(name))),
    ...(launch.config !== undefined && { config: launch.config }),
    ...(launch.patterns && { include: launch.patterns }),
    // A cached transform would hide a mutation, or keep one.
    ...(api.version.startsWith('4.') ? { experimental: { fsModuleCache: false } } : { fsModuleCache: false }),
    run: true,
    watch: false,
    update: false,
    bail: 0,
    api: false,
    ui: false,
    cache: false as const,
    reporters: [{}],
    coverage: { enabled: false },
  };
  const vitest = await shared(() => api.createVitest('test', overrides));
  keepOutOfModuleCache(vitest);
  return { api, vitest, filters: launch.patterns ? [] : filter };
}

/** In Vitest 4 a project's own `fsModuleCache` outranks the option, but a module without a path is never cached. */
function keepOutOfModuleCache(vitest: VitestNode.Vitest): void {
  const cache: unknown = Reflect.get(vitest, '_fsCache');
  if (cache) Reflect.set(cache, 'getMemoryCachePath', () => null);
}
