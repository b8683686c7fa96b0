// Tells what a launch has Node load before its tests, and whether that transforms their modules.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { variablesOf, type Launch } from '../../model/workspace.ts';
import { isInstalled, realPath } from '../../project/paths.ts';
import { kindOf } from '../../project/real-file.ts';
import { allNodeOptions, LOADS_CODE, READS_FILE, valuesOf } from './node-options.ts';

const TSX = /^tsx(?:\/(?:esm|cjs))?$/;
const NO_TRANSFORM = /^dotenv\/|^source-map-support\/|^global-jsdom\/|^reflect-metadata$/;
const MAY_TRANSFORM = /register|require\.extensions|\btsx\b/;

/** What Node takes in before each test file. Paths are absolute. */
export interface Preloads {
  /** The project's own scripts. */
  setup: string[];
  /** Files that Node reads without `fs`. */
  data: string[];
  /** `other` is an unknown transform, in which an edit to one function may change the output of another. */
  transform: 'none' | 'tsx' | 'other';
}

export function nodeOptionsOf(launch: Launch): string[] {
  const { NODE_OPTIONS } = { NODE_OPTIONS: process.env['NODE_OPTIONS'], ...variablesOf(launch) };
  return allNodeOptions(NODE_OPTIONS, launch.nodeOptions);
}

/** `byRunner` are the modules that the runner itself loads first. */
export function preloadsOf(folder: string, launch: Launch, byRunner: readonly string[] = []): Preloads {
  const options = nodeOptionsOf(launch);
  const fileOf = (specifier: string): string | undefined => {
    const path = [specifier, `${specifier}.js`]
      .map((name) => resolve(folder, name))
      .find((candidate) => kindOf(candidate) === 'file');
    return path && !isInstalled(path) ? realPath(path) : undefined;
  };
  const isUnknown = (specifier: string): boolean => {
    const path = fileOf(specifier);
    return path
      ? MAY_TRANSFORM.test(readFileSync(path, 'utf8'))
      : !TSX.test(specifier) && !NO_TRANSFORM.test(specifier);
  };
  const code = [...valuesOf(options, LOADS_CODE), ...byRunner];
  return {
    setup: code.flatMap((specifier) => fileOf(specifier) ?? []),
    data: valuesOf(options, READS_FILE).map((file) => resolve(folder, file)),
    transform: code.some(isUnknown)
      ? 'other'
      : code.some((specifier) => TSX.test(specifier))
        ? 'tsx'
        : 'none',
  };
}
