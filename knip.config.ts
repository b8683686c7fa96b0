import type { KnipConfig } from 'knip';
import { standalone } from './rolldown.config.ts';

export default {
  entry: Object.values(standalone),
  project: ['src/**', 'test/**/*.ts', 'scripts/**', 'bench/**'],
  ignoreExportsUsedInFile: true,
} satisfies KnipConfig;
