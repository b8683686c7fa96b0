import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { hangLimit } from '../../src/experiment/limits.ts';
import { prepareMutation } from '../../src/experiment/mutation.ts';
import { RunLoop } from '../../src/experiment/run-loop.ts';
import { Slots } from '../../src/experiment/slots.ts';
import type { TestedFile } from '../../src/experiment/tested-file.ts';
import { judgeDefect, type Mutation } from '../../src/judge/defect.ts';
import { PLAIN_RULES } from '../../src/judge/outcome.ts';
import { BASELINE } from '../../src/model/experiment.ts';
import { testKey } from '../../src/model/identity.ts';
import { Refusal } from '../../src/model/refusal.ts';
import { linkTo } from '../support/folder.ts';
import { createProject } from '../support/project.ts';
import { engineOn, NODE_TEST, RECENT_SUBJECTS, targetOf, type Subject } from '../support/subjects.ts';

const SOURCE = 'export const a = () => 1;\nexport const b = () => 2;\nexport const c = () => 3;\n';
const PLAIN = ['a', 'b', 'c'].map(
  (name, at) => `test('${name}', () => { assert.equal(shop.${name}(), ${at + 1}); });`,
);
const LOGS = "import fs from 'node:fs';\nfs.appendFileSync(process.env.SCRATCH + '/log', 'ran');";
const FAST_CHECK = dirname(fileURLToPath(import.meta.resolve('fast-check/package.json')));

/** Each test's verdict under its edit of the source, and how many controls they took. */
async function answers(subject: Subject, lines: string[], edits: Record<string, [string, string]>) {
  const text = [
    subject.header,
    "import assert from 'node:assert/strict';",
    "import * as shop from '../src/shop.js';",
    ...lines,
  ];
  const project = createProject(
    {
      ...subject.files,
      'src/shop.js': SOURCE,
      'test/shop.test.js': text.join('\n'),
      'node_modules/fast-check': linkTo(FAST_CHECK),
    },
    { runner: subject.install },
  );
  const target = await targetOf(engineOn(project), 'test/shop.test.js');
  const loop = new RunLoop({
    slots: new Slots(1),
    isolate: false,
    timeoutMs: 120_000,
    mostWaitingMs: Infinity,
  });
  const file: TestedFile = { target };
  const baseline = (file.baseline = (await loop.run(file, BASELINE)).facts);
  const [states, controls] = [{} as Record<string, string>, new Set()];
  for (const [title, [old, code]] of Object.entries(edits)) {
    const [original, variant] = [SOURCE, SOURCE.replace(old, code)].map((one) => [
      { file: 'src/shop.js', text: one },
    ]);
    const question = {
      test: { name: [title], occurrence: 1 },
      mutation: prepareMutation(original!, variant!, baseline) as Mutation,
      rules: { ...PLAIN_RULES, underTest: ['src/shop.js'] },
      baseline,
      startsFresh: false,
    };
    await loop.start(
      file,
      (runs) => judgeDefect(question, runs),
      (result) => {
        if (result instanceof Refusal) throw result;
        states[title] = result.verdict.state;
        if (result.verdict.state === 'detected') controls.add(result.runs.at(-1));
      },
    );
  }
  await loop.finish();
  return { states, controls: controls.size };
}

describe.each(RECENT_SUBJECTS)('$title', (subject) => {
  test.skipIf(!subject.usable)(
    'a mutation that ends the process costs no other its detection, and a failed property is an assertion',
    async () => {
      const property = `import fc from 'fast-check';
test('p', () => { fc.assert(fc.property(fc.nat(), () => { assert.equal(shop.c(), 3); })); });
test('q', () => { fc.assert(fc.property(fc.nat(), () => { shop.c(); })); });`;
      const { states } = await answers(subject, [...PLAIN, property], {
        c: ['3', '0'],
        a: ['1', '0'],
        b: ['2', "process.kill(process.pid, 'SIGKILL')"],
        p: ['3', '4'],
        q: ['3', 'null.x'],
      });
      expect(states).toEqual({ a: 'detected', b: 'unclear', c: 'detected', p: 'detected', q: 'unclear' });
    },
  );
});

test.each([
  [
    'a socket',
    "import net from 'node:net';\nnet.connect(process.env.SCRATCH + '/absent').on('error', () => {});",
  ],
  ['another program', "import { execSync } from 'node:child_process';\nexecSync('git --version');"],
])('failures of a test that uses %s share no control', async (_what, line) => {
  const { controls } = await answers(NODE_TEST, [line, ...PLAIN], { a: ['1', '0'], b: ['2', '0'] });
  expect(controls).toBe(2);
});

test('failures that leave nothing but a log share one control', async () => {
  expect(await answers(NODE_TEST, [LOGS, ...PLAIN], { b: ['2', '0'], a: ['1', '0'] })).toEqual({
    states: { a: 'detected', b: 'detected' },
    controls: 1,
  });
});

test('what one mutation leaves behind is no detection of the next, even if a later test clears it', async () => {
  const tests = `import fs from 'node:fs';
const left = process.env.SCRATCH + '/left';
test('a', () => { if (shop.a() !== 1) fs.writeFileSync(left, ''); assert.equal(shop.a(), 1); });
test('b', () => { shop.b(); assert.ok(!fs.existsSync(left)); });
test('c', () => { if (fs.existsSync(left)) fs.rmSync(left); assert.equal(shop.c(), 3); });`;
  const { states } = await answers(NODE_TEST, [tests], { a: ['1', '0'], b: ['2', '0'], c: ['3', '0'] });
  expect(states['b']).not.toBe('detected');
});

test('what one mutation leaves through another program is no detection of the next', async () => {
  const tests = `import { execSync } from 'node:child_process';
const [mark, clear, look] = ['git tag --force left', 'git update-ref -d refs/tags/left', 'git tag'].map((line) => () => String(execSync(line)));
afterEach(({ name }) => { if (name === 'b') clear(); });
test('a', () => { mark(); assert.equal(shop.a(), 1); clear(); });`;
  const other = `test('b', () => { shop.b(); assert.ok(!wasLeft); });`;
  const { states } = await answers(NODE_TEST, [tests, "const wasLeft = look().includes('left');", other], {
    a: ['1', '0'],
    b: ['2', '0'],
  });
  expect(states).toEqual({ a: 'detected', b: 'survived' });
});

test('a quick test gets no more time for having a slow one beside it', () => {
  const tests = [3_000, 10].map((durationMs) => ({
    name: [`${durationMs}`],
    occurrence: 1,
    state: 'passed',
    durationMs,
  }));
  const { stepMs, bodyMs = {} } = hangLimit({ tests, durationMs: 3_100 });
  expect([stepMs, ...tests.map((one) => bodyMs[testKey(one)])]).toEqual([30_000, 30_000, 5_000]);
});
