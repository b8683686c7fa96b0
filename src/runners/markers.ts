import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Manifest } from '../project/manifest.ts';

/** How a test tool shows in a folder. */
interface Tool {
  runner: string;
  /** The program that starts it, with the subcommand where it needs one. */
  commands: string[];
  package?: string;
  config?: RegExp;
  /** The member of `package.json` that configures it. */
  member?: string;
}

export const DEFAULT_RUNNER = 'node-test';

const SUPPORTED = new Set(['vitest', 'jest', DEFAULT_RUNNER]);

/** The tools that Redproof cannot run are here so that they are named, and not taken for another. */
const TOOLS: Tool[] = [
  {
    runner: 'vitest',
    commands: ['vitest'],
    package: 'vitest',
    config: /^vitest\.(?:config|workspace)\.(?:[cm]?[jt]s|json)$/,
  },
  {
    runner: 'jest',
    commands: ['jest'],
    package: 'jest',
    config: /^jest\.config\.(?:[cm]?[jt]s|json)$/,
    member: 'jest',
  },
  {
    runner: 'mocha',
    commands: ['mocha', '_mocha', 'ts-mocha'],
    package: 'mocha',
    config: /^\.mocharc\./,
    member: 'mocha',
  },
  { runner: 'ava', commands: ['ava'], package: 'ava', config: /^ava\.config\./, member: 'ava' },
  {
    runner: 'playwright',
    commands: ['playwright test'],
    package: '@playwright/test',
    config: /^playwright\.config\./,
  },
  { runner: 'cypress', commands: ['cypress run'], package: 'cypress', config: /^cypress\.config\./ },
  { runner: 'karma', commands: ['karma'], package: 'karma', config: /^karma\.conf\./ },
  { runner: 'jasmine', commands: ['jasmine'], package: 'jasmine' },
  { runner: 'tap', commands: ['tap'], package: 'tap' },
  { runner: 'tape', commands: ['tape'], package: 'tape' },
  { runner: 'uvu', commands: ['uvu'], package: 'uvu' },
  { runner: 'qunit', commands: ['qunit'], package: 'qunit' },
  { runner: 'react-scripts', commands: ['react-scripts test'] },
  { runner: 'angular', commands: ['ng test'] },
  { runner: 'bun', commands: ['bun test'] },
  { runner: 'deno', commands: ['deno test'] },
];

const VITE_CONFIG = /^vite\.config\.[cm]?[jt]s$/;
const COMMENT_LINES = /^\s*(?:\/\/.*|\/\*[^]*?\*\/)/gm;
const TEST_MEMBER = /(?:^|[{,])\s*(['"]?)test\1\s*:\s*[{\w]/m;

export function isSupported(runner: string): boolean {
  return SUPPORTED.has(runner);
}

/** Whether a file of this name could make its folder a workspace. */
export function mayMarkWorkspace(name: string): boolean {
  return name === 'package.json' || VITE_CONFIG.test(name) || TOOLS.some(({ config }) => config?.test(name));
}

/** The runner that a program starts, and the words after its name. */
export function runnerStartedBy(
  program: string,
  words: string[],
): { runner: string; args: string[] } | undefined {
  for (const { runner, commands } of TOOLS) {
    if (commands.includes(program)) return { runner, args: words };
    if (commands.includes(`${program} ${words[0]}`)) return { runner, args: words.slice(1) };
  }
  return undefined;
}

/** The runners that a folder holds a config for, supported ones first. */
export function configuredRunners(folder: string, manifest: Manifest): string[] {
  const names = namesIn(folder);
  const runners = TOOLS.filter(
    ({ config, member }) =>
      (member && manifest.members.has(member)) || (config && names.some((name) => config.test(name))),
  ).map(({ runner }) => runner);
  const inVite = names.some((name) => VITE_CONFIG.test(name) && configuresTests(join(folder, name)));
  return inVite ? ['vitest', ...runners] : runners;
}

/** The files in a folder that a runner could take for its config. */
export function configNames(runner: string, folder: string, manifest: Manifest): string[] {
  const { config, member } = TOOLS.find((tool) => tool.runner === runner) ?? {};
  const names = namesIn(folder).filter((name) => config?.test(name));
  if (names.length === 0 && runner === 'vitest')
    return namesIn(folder).filter((name) => VITE_CONFIG.test(name));
  return member && manifest.members.has(member) ? [...names, 'package.json'] : names;
}

/** The runners that a manifest depends on, supported ones first. */
export function installedRunners(manifest: Manifest): string[] {
  return TOOLS.filter((tool) => tool.package && manifest.dependencies.has(tool.package)).map(
    ({ runner }) => runner,
  );
}

/** The runner that a config file of any name is for, such as `config/jest.unit.js`. */
export function runnerOfConfig(file: string): string | undefined {
  return /(?:^|\/)vite(?:st)?\.[^/]*$/.test(file)
    ? 'vitest'
    : /(?:^|\/)jest\.[^/]*$/.test(file)
      ? 'jest'
      : undefined;
}

/** A folder may be missing from an old commit's tree. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function configuresTests(viteConfig: string): boolean {
  try {
    return TEST_MEMBER.test(readFileSync(viteConfig, 'utf8').replace(COMMENT_LINES, ''));
  } catch {
    return false;
  }
}
