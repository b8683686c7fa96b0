import type { RunFacts } from '../../src/model/facts.ts';
import { PROBE_GLOBAL, type Variant } from '../../src/model/variant.ts';
import type { RunRequest } from '../../src/runners/contract.ts';
import { PATIENT } from './facts.ts';
import type { Files } from './folder.ts';
import { createProject } from './project.ts';
import { engineOn, targetOf, type Subject } from './subjects.ts';

export const source = (value: number): string => `import assert from 'node:assert';
export const value = ${value};
export const invariant = () => assert.ok(value === 1);
export const crash = () => (value === 1 ? [] : null).length;
`;
export const valued = (value: number): Variant => [{ file: 'src/value.js', text: source(value) }];
export const probe = (index: number): string => `globalThis.${PROBE_GLOBAL}.reach(${index})`;
const IMPORTS = `import assert from 'node:assert'; import { crash, invariant, value } from '../src/value.js'; const check = () => { assert.equal(value, 1); };`;

/** One session on a project whose test files, `test/<key>.test.js`, begin on their second line. */
export function sessionOn(
  subject: Subject,
  tests: Record<string, string>,
  others: Files = {},
  record = false,
) {
  const files = Object.entries(tests).map(([key, body]) => [
    `test/${key}.test.js`,
    `${subject.header} ${IMPORTS}\n${body}\n`,
  ]);
  const project = createProject(
    { ...subject.files, 'src/value.js': source(1), ...Object.fromEntries(files), ...others },
    { runner: subject.install },
  );
  const controller = new AbortController();
  const engine = engineOn(project, controller.signal, record);
  const run = async (key: string, request: Partial<RunRequest> = {}): Promise<RunFacts> =>
    engine.run(await targetOf(engine, `test/${key}.test.js`), { variant: [], limit: PATIENT, ...request });
  return { project, engine, controller, run };
}
