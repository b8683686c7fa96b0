import { isTestSide, mayBeProduct } from '../model/test-side.ts';
import { outlineOf } from '../source/declarations.ts';
import { scriptOf } from '../source/nodes.ts';
import { isScript } from '../source/parse.ts';
import type { Arm } from './arms.ts';
import type { ChangedFile } from './changed-files.ts';
import { sessionsAround } from './collection.ts';
import type { References } from './references.ts';
import { productRoleOf, roleOf } from './roles.ts';

/** Code beside the product that may use what the tests use. */
const NO_PRODUCT = /test|spec\b|mock|fixture|stories|bench|example|\.config\./i;

/** Whether the runner or the file's importers could give it another role than its name does. */
export function isUnsettled({ file, role, after }: ChangedFile): boolean {
  if (role === 'test') return mayBeProduct(file);
  return after === 'file' && isScript(file) && role !== 'build' && role !== 'dependency';
}

/**
 * Corrects the roles that names suggested. What a runner collects or sets tests up with belongs
 * to the tests, and what the product imports belongs to the product.
 */
export function settleSides(
  files: readonly ChangedFile[],
  fix: Arm,
  references: References,
): Promise<ChangedFile[]> {
  const runnerKnows = async (file: string): Promise<boolean> =>
    (await sessionsAround(fix.engine, file)).some(
      ({ testFiles, unsupported, setupFiles }) =>
        setupFiles.includes(file) || [...testFiles, ...unsupported].some((found) => found.file === file),
    );
  const productImports = async (file: string): Promise<boolean> => {
    const importers = references
      .importersOf(file)
      .filter((from) => !isTestSide(from) && !NO_PRODUCT.test(from) && roleOf(from) === 'source');
    return (await Promise.all(importers.map(runnerKnows))).includes(false);
  };
  const settled = async (changed: ChangedFile): Promise<ChangedFile> => {
    const { file, role, oldText, newText } = changed;
    if (role === 'source' && mayHaveBeenTest(changed)) return { ...changed, role: 'tooling' };
    if (!isUnsettled(changed)) return changed;
    if (role === 'test')
      return (await productImports(file))
        ? { ...changed, role: productRoleOf(file, oldText, newText) }
        : changed;
    if (!(await runnerKnows(file)) || (await holdsProduct(file))) return changed;
    return { ...changed, role: 'test' };
  };
  // A runner may collect tests that stand in a source file, or set tests up with the product's own code.
  const holdsProduct = async (file: string): Promise<boolean> => {
    const sessions = await sessionsAround(fix.engine, file);
    const setUp = sessions.some(({ setupFiles }) => setupFiles.includes(file));
    return (!setUp && fix.modules.exportsOf(file).size > 0) || productImports(file);
  };
  return Promise.all(files.map(settled));
}

/** The fix's runner cannot say whether it collected a file that is gone. */
function mayHaveBeenTest({ file, after, oldText }: ChangedFile): boolean {
  const script = after ? undefined : scriptOf(file, oldText);
  return script !== undefined && outlineOf(script).declarations.every(({ kind }) => kind !== 'export');
}
