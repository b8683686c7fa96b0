import type { Files } from '../../test/support/folder.ts';
import { createProject, type Project } from '../../test/support/project.ts';
import type { Subject } from '../../test/support/subjects.ts';
import { range } from './figures.ts';

export const FUNCTIONS = 5;

const nameOf = (module: number, index: number): string => `weigh${module}x${index}`;

export const titleOf = (module: number, index: number, row: number): string =>
  `${nameOf(module, index)} case ${row}.`;

/** Text that stands once in its module, and on which every test of that function depends. */
export const anchorOf = (index: number): string => `grams + ${index * 100};`;

export function sourceOf(module: number): string {
  const functions = range(FUNCTIONS).map(
    (index) => `export function ${nameOf(module, index)}(parts, wrapped) {
  let grams = 0;
  for (const part of parts) grams += wrapped && part < 50 ? part + 2 : part;
  return ${anchorOf(index)}
}
`,
  );
  return functions.join('\n');
}

export function testsOf({ header }: Subject, module: number, rows: number): string {
  const tests = range(FUNCTIONS).flatMap((index) =>
    range(rows).map((row) => {
      const wrapped = row % 2 === 1;
      const grams = row + 70 + (wrapped && row < 50 ? 2 : 0) + index * 100;
      const call = `${nameOf(module, index)}([${row}, 70], ${wrapped})`;
      return `test('${titleOf(module, index, row)}', () => { assert.equal(${call}, ${grams}); });\n`;
    }),
  );
  const names = range(FUNCTIONS).map((index) => nameOf(module, index));
  return `${header}
import assert from 'node:assert/strict';
import { ${names.join(', ')} } from '../src/index.js';
${tests.join('')}`;
}

/** `src/m<n>.js` behind one barrel, each with a `test/m<n>.test.js` that has `rows` tests a function. */
export function library(subject: Subject, modules: number, rows: number): Project {
  const files: Files = { ...subject.files };
  files['src/index.js'] = range(modules)
    .map((module) => `export * from './m${module}.js';\n`)
    .join('');
  for (const module of range(modules)) {
    files[`src/m${module}.js`] = sourceOf(module);
    files[`test/m${module}.test.js`] = testsOf(subject, module, rows);
  }
  return createProject(files, { runner: subject.install });
}

/** The canaries run once for each user and runner install, which is not what is being timed. */
export async function passCanaries(subject: Subject): Promise<void> {
  const project = library(subject, 1, 1);
  project.write({ 'a.defects.json': { defects: defectsOf(1, 1).slice(0, 1) } });
  await project.run('prove');
}

/** One named defect for each test of the library. */
export function defectsOf(modules: number, rows: number): object[] {
  return range(modules).flatMap((module) =>
    range(FUNCTIONS).flatMap((index) =>
      range(rows).map((row) => ({
        id: `weight-${module}-${index}-${row}`,
        defect: 'The packaging weighs too much',
        test: { file: `test/m${module}.test.js`, name: titleOf(module, index, row) },
        mutation: {
          file: `src/m${module}.js`,
          old: anchorOf(index),
          new: anchorOf(index).replace(';', ` + ${row + 1};`),
        },
      })),
    ),
  );
}
