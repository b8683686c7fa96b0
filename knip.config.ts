import type { KnipConfig } from 'knip';
import { entries, standalone } from './rolldown.config.ts';

export default {
  entry: [...Object.values({ ...entries, ...standalone }), 'bench/*.ts'],
  project: ['src/**', 'test/**/*.ts', 'scripts/**', 'bench/**'],
  ignoreExportsUsedInFile: true,
  // `#dist/*` is resolved at run time, by a name that knip cannot see.
  exclude: ['subpaths'],
} satisfies KnipConfig;
