/** Node's options that take the next word as their value. */
const WITH_VALUE = new Set([
  '-r',
  '--require',
  '--import',
  '--loader',
  '--experimental-loader',
  '-C',
  '--conditions',
  '--env-file',
  '--env-file-if-exists',
  '--disable-warning',
  '--unhandled-rejections',
  '--max-old-space-size',
  '--dns-result-order',
  '--localstorage-file',
  '--icu-data-dir',
  '--test-concurrency',
  '--test-name-pattern',
  '--test-skip-pattern',
  '--test-reporter',
  '--test-reporter-destination',
  '--test-shard',
  '--test-timeout',
  '--test-isolation',
  '--test-global-setup',
  '--test-coverage-include',
  '--test-coverage-exclude',
]);

export interface NodeCommand {
  /** Whether it has `--test`. */
  runsTests: boolean;
  /** The options of Node's test runner, with their values. */
  testOptions: string[];
  nodeOptions: string[];
  /** The script and its arguments, or the test patterns. */
  rest: string[];
}

/** Sorts the words after `node`. */
export function readNodeCommand(words: string[]): NodeCommand {
  const command: NodeCommand = { runsTests: false, testOptions: [], nodeOptions: [], rest: [...words] };
  while (command.rest[0]?.startsWith('-')) {
    const [name] = command.rest;
    const option = command.rest.splice(0, WITH_VALUE.has(name) ? 2 : 1);
    if (name === '--') break;
    if (name === '--test') command.runsTests = true;
    else if (/^--(?:experimental-)?test-/.test(name)) command.testOptions.push(...option);
    else command.nodeOptions.push(...option);
  }
  return command;
}
