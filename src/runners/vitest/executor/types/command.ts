// Runs a project's type checker as Vitest would, and records what its answer depends on.
import { readFileSync } from 'node:fs';
import { isAbsolute, join, normalize, resolve } from 'node:path';
import type { TestProject } from 'vitest/node';
import type { Ending } from '../../../../model/facts.ts';
import type { Observation } from '../../../../model/inputs.ts';
import { NEEDS_TYPE_CHECK } from '../../../../model/problem.ts';
import { runToEnd } from '../../../../process/run-to-end.ts';
import { scratchFolder } from '../../../../process/scratch.ts';
import { statusOf } from '../../../../project/digests.ts';
import { isInstalled, realPath } from '../../../../project/paths.ts';
import type { FileLog } from '../../../../runtime/trace/file-log.ts';
import { inputsOfProgram } from '../../../../source/types/program-inputs.ts';
import { nearestConfig } from '../../../../source/types/type-checker.ts';
import { findPackage } from '../../../shared/packages.ts';

/** The checkers that Vitest knows by name, with their packages. Both can list the files that they read. */
const PACKAGES = new Map([
  ['tsc', 'typescript'],
  ['vue-tsc', 'vue-tsc'],
]);

/** One check of a whole program, as it is on disk. */
export interface Checked {
  ending: Ending;
  /** What the checker printed, without its list of files. */
  output: string;
  hasFailed: boolean;
  /** The project's files in the program. */
  files: string[];
  observations: Observation[];
}

export function configOf({ config: { root, typecheck } }: TestProject): string | undefined {
  return typecheck.tsconfig ? resolve(root, typecheck.tsconfig) : nearestConfig(normalize(root));
}

/** What keeps Redproof from running a project's type tests, if anything. Installing the checker changes `log`. */
export function needOfTypeTests(project: TestProject, log: FileLog): string | undefined {
  const { root, typecheck } = project.config;
  // With this option of Vitest 5, the checker writes its output into the project.
  if (Reflect.get(typecheck, 'build')) return `${NEEDS_TYPE_CHECK} that builds the project`;
  const name = PACKAGES.get(typecheck.checker);
  if (!name) return undefined;
  log.look('entry', join(root, 'node_modules', name));
  if (!findPackage(name, root)) return `${NEEDS_TYPE_CHECK} by the package ${name}, which is not installed`;
  return configOf(project) ? undefined : `${NEEDS_TYPE_CHECK} with a tsconfig.json, which is missing`;
}

export async function checkProgram(project: TestProject, limitMs: number): Promise<Checked> {
  const { root, typecheck } = project.config;
  const name = PACKAGES.get(typecheck.checker);
  const folder = name && findPackage(name, root);
  const config = configOf(project);
  const scratch = scratchFolder('types');
  const args = [
    // A composite project must be incremental, and would write this file beside its config.
    ...'--noEmit --pretty false --incremental --tsBuildInfoFile'.split(' '),
    join(scratch.path, 'info'),
    ...(typecheck.allowJs ? ['--allowJs', '--checkJs'] : []),
    ...(typecheck.tsconfig ? ['-p', resolve(root, typecheck.tsconfig)] : []),
  ];
  const words = folder
    ? [process.execPath, binOf(folder, typecheck.checker), ...args, '--listFiles']
    : [typecheck.checker, ...args];
  const began = Date.now();
  const { ending, printed, hasFailed } = await run(words, root, limitMs).finally(() => scratch.remove());

  const lines = printed.split(/\r?\n/);
  const isListed = (line: string): boolean => isAbsolute(line) && !/\(\d+,\d+\): /.test(line);
  const files = lines
    .filter((line) => isListed(line) && !isInstalled(line) && typeof statusOf(line) !== 'string')
    .map((line) => realPath(line));
  const observations: Observation[] =
    folder && config
      ? inputsOfProgram({ compiler: folder, config, files }, began)
      : [{ kind: 'command', words: [typecheck.checker], folder: root, untraced: true, by: 'shared' }];
  const output = lines.filter((line) => !isListed(line)).join('\n');
  return { ending, output, hasFailed, files, observations };
}

function binOf(folder: string, command: string): string {
  const { bin } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as {
    bin: Record<string, string>;
  };
  return join(folder, bin[command] ?? '');
}

async function run(
  [program = '', ...args]: string[],
  cwd: string,
  limitMs: number,
): Promise<{ ending: Ending; printed: string; hasFailed: boolean }> {
  const { exitCode, isOverdue, how, printed, tail } = await runToEnd(program, args, {
    cwd,
    limitMs,
    keep: ['stdout', 'stderr'],
  });
  const detail = `The type checker ${how}. ${tail.slice(-600)}`.trim();
  const ending: Ending = isOverdue
    ? { kind: 'hung', step: 'load' }
    : exitCode === null || exitCode < 0
      ? { kind: 'crashed', step: 'load', detail }
      : { kind: 'finished' };
  return { ending, printed, hasFailed: exitCode !== 0 };
}
