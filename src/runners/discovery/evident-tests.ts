// Where nothing says which files are tests, keeps those that show it, so that no benchmark or seeding script is run.
import { join, posix } from 'node:path';
import { hasTestSuffix } from '../../model/test-side.ts';
import { textOf } from '../../project/files.ts';
import { FileLog } from '../../runtime/trace/file-log.ts';
import type { Observation } from '../../model/inputs.ts';
import type { Runner, Session } from '../contract.ts';
import { RUNNERS } from '../registry.ts';
import { inputRecord } from '../shared/input-record.ts';

const CALLED_TEST = /^test\.[cm]?[jt]sx?$/;
const SCRIPT = /\.[cm]?[jt]sx?$/;
const IMPORT = /(?:\bfrom|\b(?:require|import)\s*\()\s*['"]([^'"]+)['"]/g;
/** A call of a runner's global, at the start of a line. */
const DECLARES_TEST = /^\s*(?:describe|test|it)(?:\.\w+)*\(/m;
/** A call of an imported function of the runner, or its being handed to a shared suite. */
const USES_RUNNER = /\b(?:describe|suite|test|it)\s*[(.,)]/;
const NAMED_IMPORTS = /\b(?:import|const)\b[\w\s,]*\{[^}]*\}/g;

export function importsRunner(text: string, runner: Runner): boolean {
  return [...text.matchAll(IMPORT)].some(([, name]) => name === (runner.module ?? runner.package));
}

/** The runner that most of these test files import. A wrapper may bring one that no manifest names. */
export function importedRunner(root: string, files: readonly string[]): string | undefined {
  const imported = files
    .filter((file) => SCRIPT.test(file))
    .flatMap((file) => {
      const text = textOf(join(root, file));
      return RUNNERS.filter((runner) => importsRunner(text, runner));
    });
  const countOf = (runner: Runner): number => imported.filter((one) => one === runner).length;
  return [...new Set(imported)].toSorted((a, b) => countOf(b) - countOf(a))[0]?.name;
}

/** The session of a guessed launch, with only the files that are named like tests, or declare one. */
export function withEvidentTests(session: Session, root: string, runner: Runner): Session {
  const reads: Observation[] = [];
  const log = new FileLog((seen) => reads.push({ ...seen, by: 'shared' }));
  const testFiles = session.testFiles.filter(({ file }) => {
    if (hasTestSuffix(file) || CALLED_TEST.test(posix.basename(file))) return true;
    // An edit may turn the file into a test, or back.
    log.read(join(root, file));
    const text = textOf(join(root, file));
    return (
      DECLARES_TEST.test(text) ||
      (importsRunner(text, runner) && USES_RUNNER.test(text.replaceAll(NAMED_IMPORTS, '')))
    );
  });
  const observations = [...session.inputs.observations, ...inputRecord(root, reads).observations];
  return { ...session, testFiles, inputs: { ...session.inputs, observations } };
}
