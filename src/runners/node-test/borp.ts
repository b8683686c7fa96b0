import { parseArgs } from 'node:util';

const DEFAULT_PATTERN = '**/*.test.{js,mjs,cjs,ts,mts,cts}';

/** Translates the arguments of `borp`, a thin wrapper around node:test, into arguments for `node`. */
export function borpAsNode(words: string[]): string[] {
  const { values, positionals } = parseArgs({
    args: words,
    strict: false,
    options: {
      pattern: { type: 'string', short: 'p', default: DEFAULT_PATTERN },
      timeout: { type: 'string', short: 't', default: '30000' },
      concurrency: { type: 'string', short: 'c' },
      ignore: { type: 'string', short: 'i', multiple: true },
      only: { type: 'boolean', short: 'o' },
      // These take a value too, which is no file.
      reporter: { type: 'string', short: 'r' },
      'coverage-exclude': { type: 'string', short: 'X' },
      lines: { type: 'string' },
      branches: { type: 'string' },
      functions: { type: 'string' },
      statements: { type: 'string' },
    },
  });
  const { pattern, timeout, concurrency, ignore = [], only } = values;
  return [
    '--test',
    ...(values['expose-gc'] ? ['--expose-gc'] : []),
    ...(values['no-timeout'] ? [] : [`--test-timeout=${timeout}`]),
    ...(concurrency ? [`--test-concurrency=${concurrency}`] : []),
    ...(only ? ['--test-only'] : []),
    ...(positionals.length > 0 ? positionals : [String(pattern)]),
    ...ignore.map((glob) => `!${glob}`),
  ];
}
