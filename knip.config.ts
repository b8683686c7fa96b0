import type { KnipConfig } from 'knip';
import { entries, standalone } from './rolldown.config.ts';

export default {
  entry: [
    ...Object.values({ ...entries, ...standalone }),
    'bench/*.ts',
    'src/**/stand-ins/*.ts',
    'editors/vscode/src/extension.ts',
    'test/editors/*.check.ts',
  ],
  project: ['src/**', 'test/**/*.ts', 'scripts/**', 'bench/**', 'editors/*/src/**'],
  ignoreDependencies: [
    // Read as files, or called by `.ci/package`.
    'mutation-testing-elements',
    'mutation-testing-report-schema',
    'publint',
    // VS Code provides it to an extension.
    'vscode',
    // Loaded from the user's own Jest.
    /^@jest\//,
    /^jest-/,
  ],
  ignoreBinaries: ['wine', 'wineserver'],
  ignoreExportsUsedInFile: true,
  // `#dist/*` is resolved at run time, by a name that knip cannot see.
  exclude: ['subpaths'],
} satisfies KnipConfig;
