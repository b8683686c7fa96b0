import type { Choice } from '../../../model/choice.ts';
import type { ErrorFacts } from '../../../model/facts.ts';
import { digestOf } from '../../../project/digests.ts';

/** Assertion libraries that people use with node:test. Their frames stand between a test and its failure. */
export const RUNNER_FILES =
  /[\\/]node_modules[\\/](?:@matteo\.collina[\\/]tspl|chai|chai-as-promised|expect|@vitest[\\/]expect)[\\/]/;

/** The packages that transform a project's modules. */
export const TOOLCHAIN = /[\\/]node_modules[\\/](?:tsx|esbuild)[\\/]/;

/** One run of a test file. */
export interface NodeTestJob extends Choice {
  /** The test file's absolute path. */
  path: string;
  /** Absolute paths with their text for this run. */
  variant: [string, string][];

  /** The name under which the file itself is a test, should it turn out not to use node:test. */
  script?: string;
  probing?: Probing;
  /** The process runs all the test files, and each test's name begins with the path of its file. */
  isShared: boolean;
}

export interface WarmWorkerApi {
  /** Begins one run, whose facts are sent as events. */
  run(job: NodeTestJob): Promise<void>;
}

export type SetUp = { env: NodeJS.ProcessEnv } | { error: ErrorFacts };

export interface GlobalSetupApi {
  setUp(path: string): Promise<SetUp>;
  tearDown(): Promise<void>;
}

/** Where modules with function probes are kept. */
export interface Probing {
  folder: string;
  /** The launch has module hooks, and they are those of tsx. */
  tsx: boolean;
}

export function probedName(path: string, digest: string): string {
  return digestOf(`${path}\0${digest}`);
}
