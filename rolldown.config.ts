import { existsSync, rmSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { defineConfig, type Plugin, type RolldownOptions } from 'rolldown';
import { RUNNERS } from './src/runners/registry.ts';

/**
 * Entries that load in other processes. Each is built alone into `dist/<name>.js`, or into
 * `dist/<name>` as CommonJS if the name ends in `.cjs`. A name that ends in `-page` is a script for a browser.
 */
export const standalone: Record<string, string> = {
  'bin.cjs': 'src/cli/bin.ts',
  'child-tracer.cjs': 'src/runtime/trace/child-tracer.ts',
  'guard.cjs': 'src/runtime/guard/main.ts',
  'windows-reaper.cjs': 'src/process/windows-reaper.ts',
  'recover.cjs': 'src/runtime/guard/recover-main.ts',
  'type-checker': 'src/source/types/main.ts',
  ...Object.fromEntries(RUNNERS.flatMap(({ buildEntries }) => Object.entries(buildEntries))),
};

/** Entries that share their chunks. */
export const entries = {
  cli: 'src/cli/main.ts',
  daemon: 'src/cli/daemon.ts',
  index: 'src/index.ts',
  schemas: 'src/commands/shared/schemas.ts',
};

const shared = {
  platform: 'node',
  external: (id) => !id.startsWith('.') && !id.startsWith('\0') && !id.startsWith('src/') && !isAbsolute(id),
} satisfies RolldownOptions;

/** Builds run in order, and this plugin belongs to the first. */
const freshDist: Plugin = {
  name: 'fresh-dist',
  renderStart: () => rmSync('dist', { recursive: true, force: true }),
};

/** Each file in `stand-ins/` beside an entry replaces the module of that name. */
function standInPath(input: string, id: string): string {
  return resolve(dirname(input), 'stand-ins', `${basename(id.replace(/^node:/, ''), '.ts')}.ts`);
}

function hasStandIn(input: string, id: string): boolean {
  return /^node:|\/runtime\/|^\.\/events/.test(id) && existsSync(standInPath(input, id));
}

function standIns(input: string): Plugin {
  return { name: 'stand-ins', resolveId: (id) => (hasStandIn(input, id) ? standInPath(input, id) : null) };
}

/** A page runs the code of the workers. */
function forPage(name: string, input: string): RolldownOptions {
  return {
    input,
    plugins: [standIns(input)],
    transform: { inject: { process: [standInPath(input, 'process'), 'process'] } },
    // As `.js` in this package, the script would count as an ES module.
    output: { file: `dist/${name}.cjs`, format: 'iife' },
    // An import of Node that has no stand-in is only a warning otherwise.
    onwarn: (warning) => {
      throw new Error(warning.message);
    },
  };
}

function alone([name, input]: [string, string]): RolldownOptions {
  if (name.endsWith('-page')) return forPage(name, input);
  const commonJs = name.endsWith('.cjs');
  const file = commonJs ? `dist/${name}` : `dist/${name}.js`;
  return {
    ...shared,
    input,
    external: (id) => shared.external(id) && !hasStandIn(input, id),
    plugins: [standIns(input)],
    // A module of Node that only unused code imports is then not loaded.
    treeshake: { moduleSideEffects: (id) => !id.startsWith('node:') },
    output: { file, format: commonJs ? 'cjs' : 'esm', codeSplitting: false },
  };
}

export default defineConfig([
  {
    ...shared,
    input: entries,
    // Chunks lie beside the entries, so every module finds a standalone file from its own URL.
    output: { dir: 'dist', format: 'esm', chunkFileNames: '[name]-[hash].js' },
    plugins: [freshDist],
  },
  ...Object.entries(standalone).map(alone),
]);
