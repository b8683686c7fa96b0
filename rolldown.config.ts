import { rmSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { defineConfig, type Plugin, type RolldownOptions } from 'rolldown';
import { RUNNERS } from './src/runners/registry.ts';

/**
 * Entries that load in other processes. Each is built alone into `dist/<name>.js`, or into
 * `dist/<name>` as CommonJS if the name ends in `.cjs`.
 */
export const standalone: Record<string, string> = {
  'bin.cjs': 'src/cli/bin.ts',
  'child-tracer.cjs': 'src/runtime/trace/child-tracer.ts',
  'guard.cjs': 'src/runtime/guard/main.ts',
  'recover.cjs': 'src/runtime/guard/recover-main.ts',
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

function alone([name, input]: [string, string]): RolldownOptions {
  const commonJs = name.endsWith('.cjs');
  const file = commonJs ? `dist/${name}` : `dist/${name}.js`;
  return { ...shared, input, output: { file, format: commonJs ? 'cjs' : 'esm', codeSplitting: false } };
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
