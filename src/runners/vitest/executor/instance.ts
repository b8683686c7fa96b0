import { basename } from 'node:path';
import type * as VitestNode from 'vitest/node';
import type { Launch } from '../../../model/workspace.ts';
import { importFrom } from '../worker/internals.ts';
import { ExecutorRecorder, type Recording } from '../../shared/executor/recorder.ts';
import { versionOf } from '../../shared/packages.ts';
import { leaveEarlyWorkUnrecorded } from './browser/early-work.ts';
import { narrowConfigSearch } from './config-search.ts';
import { parseCommonOptions } from './common-options.ts';
import { isUnisolated } from './shared-files.ts';
import { rejectUnknownOptions } from './unknown-options.ts';

export interface Instance {
  api: typeof VitestNode;
  vitest: VitestNode.Vitest;
  /** The test script's own file filters. */
  filters: string[];
  /** The test script or the config turns coverage on, which is off here. */
  wantsCoverage: boolean;
  /** The projects whose config lets a test file see what an earlier one left. */
  unisolated: VitestNode.TestProject[];
}

/** Options of a test script that choose among files or results, write something, or wait for a person. */
const DROPPED =
  /^(?:changed|related|shard|outputFile|reporter|ui|open|inspect\w*|standalone|mergeReports|clearCache|--)$/;

const TOOLCHAIN =
  /[\\/]node_modules[\\/](?:vitest|@vitest|vite|vite-node|tinypool|rolldown|@rolldown|rollup|esbuild|std-env|obug|playwright|playwright-core)[\\/]/;

/** Make this before Vitest loads. */
export function executorRecorder(): ExecutorRecorder {
  const recorder = new ExecutorRecorder(TOOLCHAIN, ([program = '']) =>
    /^(?:esbuild|ldd|getconf)/.test(basename(program)),
  );
  narrowConfigSearch(recorder);
  leaveEarlyWorkUnrecorded(recorder);
  return recorder;
}

/** Loads the config as the launch would, with every option off that would write a file or change which tests run. */
export async function createInstance(install: string, launch: Launch, shared: Recording): Promise<Instance> {
  process.env['TEST'] = 'true';
  process.env['VITEST'] = 'true';
  process.env['NODE_ENV'] ??= 'test';
  const api = await importFrom<typeof VitestNode>(install, 'node.js');
  await rejectUnknownOptions(install, launch.args);
  const { filter, options } = Reflect.has(api, 'parseCLI')
    ? api.parseCLI(['vitest', ...launch.args], { allowUnknownOptions: true })
    : parseCommonOptions(launch.args);
  const overrides = {
    ...Object.fromEntries(Object.entries(options).filter(([name]) => !DROPPED.test(name))),
    ...(launch.config !== undefined && { config: launch.config }),
    ...(launch.patterns && { include: launch.patterns }),
    // A cached transform would hide a mutation, or keep one.
    ...(versionOf(install).startsWith('4.')
      ? { experimental: { fsModuleCache: false } }
      : { fsModuleCache: false }),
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
  let wantsCoverage = options.coverage?.enabled;
  const handler = ({ test }: { test?: { coverage?: { enabled?: boolean } } }): void =>
    void (wantsCoverage ??= test?.coverage?.enabled);
  const plugins = [{ name: 'redproof', config: { order: 'pre' as const, handler } }];
  const vitest = await shared(() => api.createVitest('test', overrides, { plugins }));
  keepOutOfModuleCache(vitest);
  return {
    api,
    vitest,
    filters: launch.patterns ? [] : filter,
    wantsCoverage: wantsCoverage === true,
    unisolated: vitest.projects.filter(isUnisolated),
  };
}

/** In Vitest 4 a project's own `fsModuleCache` outranks the option, but a module without a path is never cached. */
function keepOutOfModuleCache(vitest: VitestNode.Vitest): void {
  const cache: unknown = Reflect.get(vitest, '_fsCache');
  if (cache) Reflect.set(cache, 'getMemoryCachePath', () => null);
}
