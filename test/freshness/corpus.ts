// The edit corpus: after each edit the answer equals a full plain run, and nothing ran without need.
import fc from 'fast-check';
import { expect } from 'vitest';
import type { RunAnswer } from '../../src/index.ts';
import type { Files } from '../support/folder.ts';
import type { Project } from '../support/project.ts';
import { ADD, executed, expectAsPlain, NEG, shopOf, witnessed } from '../support/shop.ts';
import type { Subject } from '../support/subjects.ts';

export const RATE = 'test/rate.test.js';
const NEW = 'test/new.test.js';

/** The project as values, so that any sequence of edits can be written and its reruns foreseen. */
const START = {
  add: 'a + b',
  neg: '-a',
  unused: 0,
  top: 0,
  rate: '7',
  override: false,
  word: 'yes',
  readme: 0,
  extra: 0,
};
type State = typeof START;

function filesOf(state: State, subject: Subject): Files {
  const rate = `import { execFileSync } from 'node:child_process';
test('reads', () => { assert.deepEqual([fs.readFileSync('data/rate.txt', 'utf8'), fs.existsSync('data/override')], ['7', false]); });
test('spawns', () => { assert.equal(String(execFileSync(process.execPath, ['bin/say.cjs'])), 'yes'); });`;
  return {
    'src/add.js': `export function add(a, b) {\n  return ${state.add};\n}\nexport function unused() {\n  return ${state.unused};\n}\n`,
    'src/neg.js': `export const TOP = ${state.top};\nexport function neg(a) {\n  return ${state.neg};\n}\n`,
    'data/rate.txt': state.rate,
    'data/override': state.override ? '' : null,
    'bin/say.cjs': `process.stdout.write('${state.word}');`,
    'README.md': `${state.readme}`,
    ...witnessed(RATE, rate, subject),
    ...(state.extra > 0
      ? witnessed(NEW, `test('new', () => { assert.equal(${state.extra}, 1); });`, subject)
      : { [NEW]: null }),
  };
}

/** The test files that a change of each value concerns. */
const CONCERNS: Record<keyof State, string[]> = {
  add: [ADD],
  neg: [NEG],
  unused: [],
  top: [ADD, NEG],
  rate: [RATE],
  override: [RATE],
  word: [RATE],
  readme: [],
  extra: [NEW],
};

function inputsOf(file: string, state: State): string {
  const names = (Object.keys(CONCERNS) as (keyof State)[]).filter((name) => CONCERNS[name].includes(file));
  return JSON.stringify([file, ...names.map((name) => state[name])]);
}

const WRITTEN: Partial<State>[] = [
  { add: 'a - b', unused: 1, readme: 1 },
  { add: 'b + a', rate: '8', extra: 2 },
  { top: 1, rate: '7', word: 'no', extra: 0 },
];

function randomEdits(seed: number): Partial<State>[] {
  const edit = fc.record(
    {
      add: fc.constantFrom('a + b', 'a * b'),
      neg: fc.constantFrom('-a', 'a'),
      unused: fc.nat(9),
      top: fc.nat(1),
      rate: fc.constantFrom('7', '9'),
      override: fc.boolean(),
      word: fc.constantFrom('yes', 'no'),
      readme: fc.nat(9),
      extra: fc.nat(2),
    },
    { requiredKeys: [] },
  );
  return fc.sample(edit, { seed, numRuns: Number(process.env.CORPUS_EDITS ?? 2) });
}

/** Plays the edits on a new project of the subject. `begin` gives the function that asks for each answer. */
export async function replay(
  subject: Subject,
  seed: number,
  begin: (project: Project) => Promise<() => Promise<Pick<RunAnswer, 'counts' | 'failures'>>>,
): Promise<void> {
  let state = START;
  const project = shopOf(subject, filesOf(state, subject));
  const ask = await begin(project);
  await ask();
  // A runner with one process for all files also runs them together.
  const first = executed(project);
  expect(subject.hasOneProcess ? [...new Set(first)] : first).toEqual([ADD, NEG, RATE]);
  const tested = new Set([ADD, NEG, RATE].map((file) => inputsOf(file, state)));
  for (const edit of [...WRITTEN, ...randomEdits(seed)]) {
    const before = filesOf(state, subject);
    state = { ...state, ...edit };
    const files = state.extra > 0 ? [ADD, NEG, NEW, RATE] : [ADD, NEG, RATE];
    // The store recalls the result of a file whose inputs are as they once were.
    const due = files.filter((file) => !tested.has(inputsOf(file, state)));
    for (const file of due) tested.add(inputsOf(file, state));
    project.write(
      Object.fromEntries(
        Object.entries(filesOf(state, subject)).filter(([file, text]) => text !== before[file]),
      ),
    );
    const answer = await ask();
    const step = JSON.stringify(edit);
    expect([...new Set(executed(project))], step).toEqual(due);
    await expectAsPlain(project, subject, answer, step);
  }
}
