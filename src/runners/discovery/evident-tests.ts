// Where nothing says which files are tests, keeps those that show it, so that no benchmark or seeding script is run.
import { dirname, join, posix, resolve } from 'node:path';
import { isScript } from '../../model/endings.ts';
import { hasTestSuffix } from '../../model/test-side.ts';
import { textOf } from '../../project/files.ts';
import { rootRelative } from '../../project/paths.ts';
import { Resolver } from '../../project/resolver.ts';
import { FileLog } from '../../runtime/trace/file-log.ts';
import type { Observation } from '../../model/inputs.ts';
import type { Runner, Session } from '../contract.ts';
import { RUNNERS } from '../registry.ts';
import { inputRecord } from '../shared/input-record.ts';
import { isPackageOfOtherTool } from './markers.ts';

const CALLED_TEST = /^test\.[cm]?[jt]sx?$/;
const IMPORT = /(?:\bfrom|\b(?:require|import)\s*\()\s*['"]([^'"]+)['"]/g;
/** A call of a runner's global, at the start of a line. */
const DECLARES_TEST = /^\s*(?:await )?(?:describe|test|it)(?:\.\w+)*\(/m;
/** A call of an imported function of the runner, or its being handed to a shared suite. */
const USES_RUNNER = /\b(?:describe|suite|test|it)\s*[(.,)]/;
const NAMED_IMPORTS = /\b(?:import|const)\b[\w\s,]*\{[^}]*\}/g;
const IMPORT_OF_TEST = /\bimport\b[^'";]*\btest\b[^'";]*\bfrom\s*['"](\.[^'"]*)['"]/;
const LOAD_OF_MODULE = /^\s*(?:import\s*|require\s*\(\s*)['"](\.[^'"]*)['"]\s*\)?;?/gm;
const COMMENT = /\/\*[^]*?\*\/|\/\/.*/g;

export function importsRunner(text: string, runner: Runner): boolean {
  return importsIn(text).includes(runner.module ?? runner.package ?? '');
}

function importsIn(text: string): string[] {
  return [...text.matchAll(IMPORT)].map(([, name = '']) => name);
}

/**
 * The test files that `node SCRIPT` runs, relative to the folder: the script itself if it declares tests of
 * the runner, or those of the files that it loads if it does nothing else. Empty if any loaded file is of another kind.
 */
export function testFilesRunBy(folder: string, script: string, runner: Runner): string[] {
  const testFiles: string[] = [];
  // The set grows during the loop, and holds each file once even if two of them load each other.
  const paths = new Set([resolve(folder, script)]);
  for (const path of paths) {
    const text = textOf(path);
    const code = text.replaceAll(COMMENT, '');
    const loaded = [...code.matchAll(LOAD_OF_MODULE)].map(([, name = '']) => resolve(dirname(path), name));
    if (importsRunner(text, runner) && DECLARES_TEST.test(text)) testFiles.push(rootRelative(folder, path));
    else if (loaded.length === 0 || code.replaceAll(LOAD_OF_MODULE, '').trim() !== '') return [];
    else for (const other of loaded) paths.add(other);
  }
  return testFiles;
}

/** The runner that most of these test files import. A wrapper may bring one that no manifest names. */
export function importedRunner(root: string, files: readonly string[]): string | undefined {
  const imported = files
    .filter((file) => isScript(file))
    .flatMap((file) => {
      const text = textOf(join(root, file));
      return RUNNERS.filter((runner) => importsRunner(text, runner));
    });
  const countOf = (runner: Runner): number => imported.filter((one) => one === runner).length;
  return [...new Set(imported)].toSorted((a, b) => countOf(b) - countOf(a))[0]?.name;
}

/**
 * The session of a guessed launch, with only the files that are named like tests or declare one, and
 * are not written for another tool.
 */
export function withEvidentTests(session: Session, root: string, runner: Runner): Session {
  const reads: Observation[] = [];
  const log = new FileLog((seen) => reads.push({ ...seen, by: 'shared' }));
  const resolver = new Resolver(root);
  const testFiles = session.testFiles.filter(({ file }) => {
    const signs = filesShowingOtherTool(file, root, runner, resolver);
    for (const sign of signs) log.read(join(root, sign));
    if (signs.length > 0) return false;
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

/**
 * A test file is written for another tool if it imports that tool and not the runner, or takes its `test`
 * from a module that does. Gives the files whose text shows that, and none for any other test file.
 */
function filesShowingOtherTool(file: string, root: string, runner: Runner, resolver: Resolver): string[] {
  const importsOnlyOther = (text: string): boolean =>
    !importsRunner(text, runner) && importsIn(text).some((name) => isPackageOfOtherTool(name, runner.name));
  const text = textOf(join(root, file));
  if (importsOnlyOther(text)) return [file];
  const [, specifier] = IMPORT_OF_TEST.exec(text) ?? [];
  const fixtures = specifier === undefined ? undefined : resolver.resolve(file, specifier);
  return fixtures?.kind === 'project' && importsOnlyOther(textOf(join(root, fixtures.file)))
    ? [file, fixtures.file]
    : [];
}
