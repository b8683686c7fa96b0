// The messages between the Jest executor and its worker processes, and what both need to know of a project's
// transforms.
import type { Choice } from '../../../model/choice.ts';
import type { ProjectConfig, TransformEntry } from './internals.ts';

/** Jest's own packages. Many others are named `jest-…` too. */
const OWN =
  '@jest|jest|expect|graceful-fs|source-map-support|jest-(?:circus|cli|config|each|environment-node|haste-map|matcher-utils|message-util|mock|resolve|runner|runtime|snapshot|util|worker)';
const TOOLS =
  '@babel|babel-[^\\\\/]+|@swc|ts-jest|ts-node|typescript|browserslist|bs-logger|debug|resolve|unrs-resolver|@unrs|yargs[^\\\\/]*';

export const RUNNER_FILES = new RegExp(`[\\\\/]node_modules[\\\\/](?:${OWN})[\\\\/]`);
/** Matches Jest's own packages, and those that transform and resolve for Jest outside any test's sandbox. */
export const TOOLCHAIN = new RegExp(`[\\\\/]node_modules[\\\\/](?:${OWN}|${TOOLS})[\\\\/]`);

export interface TsJest {
  /** The package's folder, with a separator at its end. */
  folder: string;
  checksTypes: boolean;
  /** The options name transformers of the syntax tree, or another compiler. */
  hasPlugins: boolean;
  usesBabel: boolean;
}

/** What Jest's scheduler hands a worker once for each project, and what is known of its ts-jest. */
export interface ProjectSetup {
  config: ProjectConfig;
  globalConfig: object;
  serializableModuleMap: unknown;
  tsJest?: TsJest;
  /** The folder in which transforms are kept from command to command. */
  lastingCache?: string;
}

export interface WorkerJob extends Choice {
  /** Sent with the first job only: a process serves one project. */
  project?: ProjectSetup & { root: string; record: boolean };
  path: string;
  /** Absolute paths, with their text for this run. */
  variant: [string, string][];
  /** Under a type checker: the paths of `variant`, each with the text that the checker is to check. */
  uninstrumented: [string, string][];
  workerId: number;
}

export interface WorkerApi {
  /** Loads these installed modules ahead of the first job. */
  preload(paths: string[]): Promise<void>;
  run(job: WorkerJob): Promise<void>;
}

/**
 * Whether the project has a type checker, and no other transformer that could read a script for its own
 * ends.
 */
export function onlyChecksTypes({ config, tsJest }: ProjectSetup): boolean {
  if (!tsJest?.checksTypes || tsJest.hasPlugins) return false;
  return config.transform.every(([, path]) => path.startsWith(tsJest.folder));
}

/** The file of the transformer that handles a path, if one does. */
export function transformerOf(config: ProjectConfig, path: string): string | undefined {
  return transformEntryOf(config, path)?.[1];
}

export function transformEntryOf({ transform }: ProjectConfig, path: string): TransformEntry | undefined {
  return transform.find(([pattern]) => new RegExp(pattern).test(path));
}

/** Whether the transformer of a path, if it has one, is known to treat each function body as local. */
export function keepsBodiesLocal({ config, tsJest }: ProjectSetup, path: string): boolean {
  const transformer = transformerOf(config, path);
  if (transformer === undefined) return true;
  if (tsJest && transformer.startsWith(tsJest.folder)) return !tsJest.checksTypes && !tsJest.hasPlugins;
  return /[\\/]node_modules[\\/](?:babel-jest|@swc[\\/]jest)[\\/]/.test(transformer);
}
