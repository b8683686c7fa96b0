// The test tools that Redproof cannot run. Knowing them lets an answer name the tool, and not take it for another.
import type { TestTool } from './test-tool.ts';

export const UNSUPPORTED_TOOLS: readonly TestTool[] = [
  { name: 'ava', commands: ['ava'], package: 'ava', config: /^ava\.config\./, member: 'ava' },
  {
    name: 'playwright',
    commands: ['playwright test'],
    package: '@playwright/test',
    config: /^playwright\.config\./,
  },
  { name: 'cypress', commands: ['cypress run'], package: 'cypress', config: /^cypress\.config\./ },
  { name: 'karma', commands: ['karma'], package: 'karma', config: /^karma\.conf\./ },
  { name: 'jasmine', commands: ['jasmine'], package: 'jasmine' },
  { name: 'tap', commands: ['tap'], package: 'tap' },
  { name: 'tape', commands: ['tape'], package: 'tape' },
  { name: 'uvu', commands: ['uvu'], package: 'uvu' },
  { name: 'qunit', commands: ['qunit'], package: 'qunit' },
  { name: 'react-scripts', commands: ['react-scripts test'] },
  { name: 'angular', commands: ['ng test'] },
  { name: 'deno', commands: ['deno test'] },
];
