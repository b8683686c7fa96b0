// The work of `why`: explains why results are not current, and which tests an edit would rerun.
import type { TestFile } from '../model/identity.ts';
import type { CheckerMemory, Input, Widening } from '../model/record.ts';
import { isUnder } from '../project/paths.ts';
import type { Settings } from '../project/settings.ts';
import { dependenceOn } from './results/dependence.ts';
import { describeWidening } from './check/reasons.ts';
import type { ProjectSnapshot, TestFileState } from './results/project-snapshot.ts';
import { byTestFile, fileStanding, type FileStanding, type Launches } from './results/tally.ts';

export interface Widened {
  code: Widening;
  reason: string;
}

/** A test file at or under the path. */
export interface ExplainedFile extends FileStanding {
  /** How many inputs the file's record has. */
  inputs: number;
  /**
   * Why some inputs count more widely than the run was seen to use them, with the first few such
   * inputs.
   */
  widened: (Widened & { keys: string[] })[];
  /** What the test file printed, if it failed. */
  output?: string;
}

/** A test file elsewhere that depends on the path. */
export interface Dependent extends TestFile, Pick<FileStanding, 'freshness'> {
  /**
   * The functions at the path that the test file ran. An edit to one of them, or outside every
   * function body, reruns the file. Null if any edit does.
   */
  functions: string[] | null;
  widened: Widened[];
}

export interface Explanation {
  tests: ExplainedFile[];
  dependents: Dependent[];
  /** How many other test files have no complete record, and so may depend on the path too. */
  unrecorded: number;
}

const MOST_KEYS = 5;

/** Says why the test files at a path are not current, and which others an edit there would rerun. */
export function explain(
  path: string,
  snapshot: ProjectSnapshot,
  fileStates: readonly TestFileState[],
  { settings, memory }: { settings: Settings; memory: CheckerMemory },
): Explanation {
  const dependsOn = dependenceOn(path, snapshot.checker, settings);
  const explanation: Explanation = { tests: [], dependents: [], unrecorded: 0 };
  for (const launches of byTestFile(fileStates)) {
    const inputs = launches.flatMap(({ record }) => (record ? dependsOn(record) : []));
    if (isUnder(path, launches[0].file)) {
      explanation.tests.push(explained(snapshot, launches));
    } else if (inputs.length > 0) {
      const { causes: _causes, ...about } = fileStanding(snapshot, launches);
      explanation.dependents.push({
        ...about,
        functions: functionsOf(inputs, memory),
        widened: wideningsOf(inputs),
      });
    } else if (launches.some(({ record }) => !record || record.doubt)) {
      explanation.unrecorded++;
    }
  }
  return explanation;
}

function explained(snapshot: ProjectSnapshot, launches: Launches): ExplainedFile {
  const inputs = [...new Set(launches.flatMap(({ record }) => record?.groups.flat() ?? []))];
  const keysOf = (code: Widening): string[] =>
    inputs.flatMap(({ key, widened }) => (widened === code ? [key] : []));
  return {
    ...fileStanding(snapshot, launches),
    inputs: inputs.length,
    widened: wideningsOf(inputs)
      .filter(({ code }) => code !== 'shared' && code !== 'test-code')
      .map((widened) => ({ ...widened, keys: keysOf(widened.code).slice(0, MOST_KEYS) })),
    output: launches.find(({ result }) => result?.output)?.result?.output,
  };
}

function functionsOf(inputs: readonly Input[], memory: CheckerMemory): string[] | null {
  // Ignore inputs that only record whether a file exists, because an edit does not change that.
  const edited = inputs.some(({ kind }) => kind !== 'entry')
    ? inputs.filter(({ kind }) => kind !== 'entry')
    : inputs;
  const names = edited.flatMap(({ digest, functions }) => {
    const known = memory.fingerprint(digest)?.functions;
    return functions?.map((index) => known?.[index]?.name) ?? [undefined];
  });
  if (!names.every((name) => name !== undefined)) return null;
  return [...new Set(names.map((name) => name || 'an unnamed function'))];
}

function wideningsOf(inputs: readonly Input[]): Widened[] {
  const codes = new Set(inputs.flatMap(({ widened }) => widened ?? []));
  return [...codes].map((code) => ({ code, reason: describeWidening(code) }));
}
