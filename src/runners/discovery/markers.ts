// Tells which test tool a command starts or a folder is configured for, from the signs that each tool declares.
import { join, posix } from 'node:path';
import { entriesOf, textOf } from '../../project/files.ts';
import type { Manifest } from '../../project/manifest.ts';
import { runnerNamed, RUNNERS } from '../registry.ts';
import type { TestTool } from './test-tool.ts';
import { UNSUPPORTED_TOOLS } from './unsupported-tools.ts';

const TOOLS: TestTool[] = [...RUNNERS, ...UNSUPPORTED_TOOLS.filter(({ name }) => !isSupported(name))];

export function isSupported(runner: string): boolean {
  return runnerNamed(runner) !== undefined;
}

/** The runner that the settings mean by a name, which may be an alias or have capitals. */
export function runnerMeantBy(written: string): string {
  const lower = written.toLowerCase();
  return TOOLS.find(({ aliases }) => aliases?.includes(lower))?.name ?? lower;
}

/** Whether a file of this name could make its folder a workspace. */
export function mayMarkWorkspace(name: string): boolean {
  return (
    name === 'package.json' ||
    TOOLS.some(({ config, sharedConfig }) => config?.test(name) || sharedConfig?.name.test(name))
  );
}

/** The runner that a command starts to run tests, and the arguments that the runner gets. */
export function runnerStartedBy(
  program: string,
  words: string[],
): { runner: string; args: string[] } | undefined {
  for (const { name, commands, otherSubcommands } of TOOLS) {
    if (otherSubcommands?.includes(words[0] ?? '')) continue;
    if (commands.includes(program)) return { runner: name, args: words };
    if (commands.includes(`${program} ${words[0]}`)) return { runner: name, args: words.slice(1) };
  }
  return undefined;
}

/** The command that a program runs, if it is a wrapper that some runner declares. */
export function commandWrappedBy(program: string, words: string[]): string[] | undefined {
  return TOOLS.find(({ wrappers = {} }) => Object.hasOwn(wrappers, program))?.wrappers?.[program]?.(words);
}

/** The runners that a folder holds a config for, supported ones first. */
export function configuredRunners(folder: string, manifest: Manifest): string[] {
  const names = namesIn(folder);
  return TOOLS.filter(
    ({ config, member, sharedConfig }) =>
      (member && manifest.members.has(member)) ||
      names.some(
        (name) =>
          config?.test(name) ||
          (sharedConfig?.name.test(name) && sharedConfig.configuresTests(textOf(join(folder, name)))),
      ),
  ).map(({ name }) => name);
}

/** The files in a folder that a runner could take for its config. */
export function configNames(runner: string, folder: string, manifest: Manifest): string[] {
  const { config, member, sharedConfig } = TOOLS.find(({ name }) => name === runner) ?? {};
  const names = namesIn(folder);
  const own = names.filter((name) => config?.test(name));
  const files = own.length > 0 ? own : names.filter((name) => sharedConfig?.name.test(name));
  return member && manifest.members.has(member) ? [...files, 'package.json'] : files;
}

/** The runners that a manifest depends on, supported ones first. */
export function installedRunners(manifest: Manifest): string[] {
  return TOOLS.filter((tool) => tool.package && manifest.dependencies.has(tool.package)).map(
    ({ name }) => name,
  );
}

/** Whether a package is a test tool other than this runner. */
export function isPackageOfOtherTool(name: string, runner: string): boolean {
  return TOOLS.some((tool) => tool.package === name && tool.name !== runner);
}

/** The runner that a config file is for, judged by the file's name. */
export function runnerOfConfig(file: string): string | undefined {
  return TOOLS.find(({ customConfig }) => customConfig?.test(posix.basename(file)))?.name;
}

function namesIn(folder: string): string[] {
  return entriesOf(folder).map(({ name }) => name);
}
