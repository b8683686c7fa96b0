import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { ChangesAnswer, DefectsAnswer, SummaryAnswer } from '../../src/index.ts';
import { isAlive } from '../../src/process/alive.ts';
import { ownSockets, processesOf, settled, startDaemon } from '../support/daemon.ts';
import type { Files } from '../support/folder.ts';
import type { Project } from '../support/project.ts';
import {
  ADD,
  executed,
  expectAsPlain,
  HOLD,
  MINUS,
  NEG,
  replace,
  shopOf,
  signalled,
  until,
  witnessed,
} from '../support/shop.ts';
import { NODE_TEST, subjectOf } from '../support/subjects.ts';

const heldAdd = (subject = NODE_TEST) =>
  witnessed(
    ADD,
    `import { add } from '../src/add.js';\ntest('adds', async () => { ${HOLD} assert.equal(add(1, 2), 3); });`,
    subject,
  );
const go = ({ scratch }: Project): void => writeFileSync(join(scratch, 'go'), '');
const allGone = (project: Project): Promise<void> => until(() => expect(processesOf(project)).toEqual([]));

test('nothing starts without trust, and two starts at once make one daemon, which stop ends', async () => {
  const project = shopOf();
  ownSockets(project);
  expect(await project.json('start')).toMatchObject({ exit: 3, code: 'not-trusted' });
  expect(await project.json('wait')).toMatchObject({ exit: 3, code: 'no-daemon' });
  expect(executed(project)).toEqual([]);
  const [pid, again] = await Promise.all([startDaemon(project), startDaemon(project)]);
  expect(again).toBe(pid);
  await settled(project);
  expect(executed(project)).toEqual([ADD, NEG]);
  expect(readFileSync(join(project.root, '.redproof/daemon.log'), 'utf8')).toContain(`Stored ${ADD}`);
  expect(await project.json('stop')).toMatchObject({ pid });
  expect(isAlive(pid)).toBe(false);
  await allGone(project);
});

test('with the watcher silent, no answer is the old one', async () => {
  const project = shopOf();
  project.env.REDPROOF_WATCH = '0';
  await startDaemon(project);
  await settled(project);
  replace(project, 'src/add.js', 'a + b', 'a - b');
  expect(await project.json('summary')).toMatchObject({ passing: false, daemon: { watcher: 'off' } });
  expect((await settled(project, 'src/add.js')).failures).toMatchObject([{ file: ADD }]);
});

test('a wait for a file that was deleted settles, and one for a file that never was is refused', async () => {
  const project = shopOf();
  await startDaemon(project);
  await settled(project);
  project.write({ [NEG]: null });
  await settled(project);
  await settled(project, NEG);
  expect(await project.json('wait', 'test/nge.test.js')).toMatchObject({ code: 'unknown-path' });
});

test('a killed daemon leaves no process and loses no result, and its stale socket is replaced', async () => {
  const project = shopOf(NODE_TEST, heldAdd());
  const pid = await startDaemon(project);
  await Promise.all([signalled(project, 'began'), settled(project, NEG)]);
  process.kill(pid, 'SIGKILL');
  await allGone(project);
  expect(await project.json('summary')).toMatchObject({
    daemon: null,
    counts: { freshness: { current: 1 } },
  });
  executed(project);
  go(project);
  await startDaemon(project);
  expect(await settled(project)).toMatchObject({ passing: true });
  expect(executed(project)).toEqual([ADD]);
});

test('an executor that dies is stored as a crash, is not retried in a loop, and harms no later run', async () => {
  const subject = subjectOf('vitest4');
  const killer = witnessed(
    ADD,
    `test('kills', () => { process.kill(process.ppid, 'SIGKILL'); return new Promise(() => {}); });`,
    subject,
  );
  const project = shopOf(subject, { ...killer, [NEG]: null });
  await startDaemon(project);
  expect(await project.json('wait')).toMatchObject({
    outcome: 'unsettled',
    exit: 1,
    counts: { states: { crashed: 1 } },
  });
  expect(executed(project)).toEqual([ADD]);
  project.write(witnessed(ADD, `test('lives', () => {});`, subject));
  expect(await settled(project)).toMatchObject({ passing: true });
});

test('a branch switch and an install while a test runs end in the truth', async () => {
  const project = shopOf(NODE_TEST, heldAdd());
  project.git('switch', '--quiet', '--create', 'other');
  project.commit('Break it', { 'src/add.js': 'export const add = () => 0;\n', [NEG]: null });
  project.git('switch', '--quiet', 'main');
  await startDaemon(project);
  await signalled(project, 'began');
  project.git('switch', '--quiet', 'other');
  project.write({ 'package-lock.json': {}, 'node_modules/.package-lock.json': {} });
  go(project);
  await expectAsPlain(project, NODE_TEST, await settled(project), 'on the branch');
});

test('a wait is superseded by another edit, and is unsettled at its limit', async () => {
  const project = shopOf(NODE_TEST, heldAdd());
  await startDaemon(project);
  await signalled(project, 'began');
  expect(await project.json('wait', ADD, '--limit', '1')).toMatchObject({
    outcome: 'unsettled',
    daemon: { running: [{ file: ADD }] },
  });
  let outcome: unknown;
  void project.json('wait', 'src/add.js').then((answer) => (outcome = answer.outcome));
  await until(
    () => (replace(project, 'src/add.js', 'return', 'return '), expect(outcome).toBe('superseded')),
  );
  expect(await project.json('wait', '--limit', '3601')).toMatchObject({ exit: 2 });
  expect(await project.json('wait', ...Array<string>(1_001).fill(NEG))).toMatchObject({ exit: 2 });
  expect(await project.json('wait', '--limit', '3600', ...Array<string>(1_000).fill(NEG))).toMatchObject({
    ok: true,
  });
});

test('a test that rewrites its own input is held after three runs, until someone else edits it', async () => {
  const counting = `test('counts', () => { const n = fs.readFileSync('count.txt', 'utf8'); if (n !== 'stop') fs.writeFileSync('count.txt', String(Number(n) + 1)); });`;
  const project = shopOf(NODE_TEST, { 'count.txt': '0', ...witnessed(ADD, counting) });
  await startDaemon(project);
  expect(await project.json('wait')).toMatchObject({
    outcome: 'unsettled',
    problems: [{ kind: 'held', reason: expect.stringContaining('count.txt') }],
  });
  expect(project.read('count.txt')).toBe('3');
  project.write({ 'count.txt': 'stop' });
  await settled(project);
});

test('a held test whose program may read any file runs again after an edit to any', async () => {
  const body = `import { execSync } from 'node:child_process';
test('counts', () => { fs.readFileSync('count.txt'); execSync('git grep -q stop order.txt || echo more >> count.txt'); });`;
  const project = shopOf(NODE_TEST, { 'count.txt': '', 'order.txt': 'go', ...witnessed(ADD, body) });
  await startDaemon(project);
  expect(await project.json('wait')).toMatchObject({ outcome: 'unsettled', problems: [{ kind: 'held' }] });
  let edits = 0;
  await until(async () => {
    project.write({ 'order.txt': `stop ${edits++}` });
    await settled(project);
  });
});

test('a config that was not trusted is reported and not loaded', async () => {
  const project = shopOf(subjectOf('vitest4'), { [NEG]: null });
  await startDaemon(project);
  await settled(project);
  project.write({
    'vitest.config.js': `import fs from 'node:fs'; fs.writeFileSync(process.env.SCRATCH + '/loaded', ''); export default {};`,
  });
  const { outcome, problems } = await project.json<SummaryAnswer & { outcome: string }>('wait');
  expect([outcome, problems[0]?.kind, existsSync(join(project.scratch, 'loaded'))]).toEqual([
    'unsettled',
    'untrusted-config',
    false,
  ]);
});

test('two worktrees have a daemon each, and one ends when its root is deleted', async () => {
  const project = shopOf();
  project.git('worktree', 'add', '--quiet', '../other');
  const [own, other] = [await startDaemon(project), await startDaemon(project, '../other')];
  writeFileSync(join(project.scratch, 'other/src/add.js'), 'export const add = () => 0;');
  expect((await project.start(['wait'], '../other').ended).exit).toBe(1);
  expect(await settled(project)).toMatchObject({ passing: true });
  rmSync(join(project.scratch, 'other'), { recursive: true, maxRetries: 5 });
  await until(() => expect([isAlive(own), isAlive(other)]).toEqual([true, false]));
});

test('run is handed over if the environments agree, and done apart if not; changes lists the difference', async () => {
  const project = shopOf(
    NODE_TEST,
    witnessed(NEG, `test('mode', () => { assert.equal(process.env.SHOP_MODE, undefined); });`),
  );
  const pid = await startDaemon(project);
  await settled(project);
  const { cursor } = await project.json<ChangesAnswer>('changes');
  replace(project, 'src/add.js', 'a + b', 'a - b');
  expect(await project.json('run')).toMatchObject({ daemon: null, failures: [{ file: ADD }] });
  expect(readFileSync(join(project.root, '.redproof/daemon.log'), 'utf8')).toContain(
    'Doing the work of a command',
  );
  expect(await project.json('changes', '--since', cursor)).toMatchObject({
    changes: [{ file: ADD, kind: 'failed' }],
  });
  expect(await project.json('changes', NEG, '--since', cursor)).toMatchObject({
    changes: [],
    failuresOutside: 1,
  });
  project.env.SHOP_MODE = 'closed';
  expect(await project.json('run')).toMatchObject({ failures: [{ file: ADD }, { file: NEG }] });
  expect(await settled(project)).toMatchObject({ daemon: { pid }, failures: [{ file: ADD }] });
});

test('the falsification corpus: each step renews just the evidence that it touches, and leaves the tree as it is', async () => {
  const same = {
    id: 'same',
    defect: 'No sign',
    test: { file: NEG, name: 'negates' },
    mutation: { file: 'src/neg.js', old: '-a', new: 'a' },
  };
  const project = shopOf(NODE_TEST, { 'a.defects.json': { defects: [MINUS, same] } });
  const step = async (states: string[], renewed: string[]): Promise<void> => {
    const before = project.snapshot();
    await until(async () => {
      const { defects } = await project.json<DefectsAnswer>('defects');
      expect(defects.map(({ state, freshness }) => `${state} ${freshness}`)).toEqual(
        states.map((state) => `${state} current`),
      );
    });
    await settled(project);
    expect([...new Set(executed(project))]).toEqual(renewed);
    expect(project.snapshot()).toEqual(before);
  };
  await startDaemon(project);
  await step(['detected', 'detected'], [ADD, NEG]);
  replace(project, 'src/neg.js', '-a', '0 - a');
  await step(['detected', 'anchor-missing'], [NEG]);
  replace(project, ADD, 'assert.equal(add(1, 2), 3)', 'assert.ok(add(1, 2))');
  await step(['survived', 'anchor-missing'], [ADD]);
  await project.run('stop');
  await startDaemon(project);
  await step(['survived', 'anchor-missing'], []);
  // Only the mutated run is held, so the edit comes during the proof.
  replace(
    project,
    ADD,
    `() => { assert.ok(add(1, 2)); }`,
    `async () => { if (add(1, 2) < 0) { ${HOLD} } assert.equal(add(1, 2), 3); }`,
  );
  await signalled(project, 'began');
  replace(project, ADD, 'assert.equal(add(1, 2), 3)', 'assert.ok(add(1, 2))');
  go(project);
  await step(['survived', 'anchor-missing'], [ADD]);
});

test('a save is tested while mutate runs, which then goes on to the same verdicts', async () => {
  // The test waits only under a mutant, and only until it is let go.
  const waitsIfMutated = witnessed(
    ADD,
    `import { add } from '../src/add.js';
test('adds', async () => { if (add(1, 2) !== 3) { ${HOLD} } assert.equal(add(1, 2), 3); });`,
  );
  const project = shopOf(NODE_TEST, {
    ...waitsIfMutated,
    'redproof.json': { mutate: { operators: ['arithmetic'] } },
  });
  await startDaemon(project);
  await settled(project);
  const mutated = project.json('mutate', 'src/add.js');
  await until(async () =>
    expect(await project.json('summary')).toMatchObject({ daemon: { activity: 'trying mutants' } }),
  );
  replace(project, 'src/neg.js', '-a', '+a');
  expect((await settled(project, 'src/neg.js')).failures).toMatchObject([{ file: NEG }]);
  go(project);
  expect(await mutated).toMatchObject({ executed: 1, mutants: [{ new: 'a - b', state: 'killed' }] });
});

test('mutate uses the config that the daemon has loaded, and the idle daemon settles the runaway that it left', async () => {
  const project = shopOf(subjectOf('vitest4'), {
    'vitest.config.js': `import { appendFileSync } from 'node:fs';
appendFileSync(process.env.SCRATCH + '/loads', 'x');
export default { test: { testTimeout: 100 } };`,
    'src/add.js': 'export function add(a, b) { while (b > 0) { a = a + 1; b--; } return a; }\n',
    'redproof.json': { mutate: { operators: ['update'] } },
    [NEG]: null,
  });
  await startDaemon(project);
  await settled(project);
  const loads = () => readFileSync(join(project.scratch, 'loads'), 'utf8');
  const before = loads();
  const mutate = () => project.json('mutate', 'src/add.js', '--endless', 'skip');
  expect(await mutate()).toMatchObject({ mutants: [{ new: 'b++', undecided: 'runaway' }] });
  await until(() => expect(project.read('.redproof/daemon.log')).toContain('1 runaway'));
  expect(await mutate()).toMatchObject({ executed: 0, mutants: [{ state: 'timeout' }] });
  expect(loads()).toBe(before);
  expect(await settled(project)).toMatchObject({ passing: true });
});

test('a spare worker with a DOM serves only a file that wants one, and a new pragma is followed', async () => {
  const subject = subjectOf('vitest4');
  const withPragma = (environment: string): Files => ({
    [ADD]: `// @vitest-environment ${environment}\nimport { expect, test } from 'vitest'; import { add } from '../src/add.js';
test('adds', () => { expect([typeof document, add(1, 2)]).toEqual(['object', 3]); });`,
  });
  const project = shopOf(subject, { ...withPragma('jsdom'), [NEG]: null });
  await startDaemon(project);
  await settled(project);
  replace(project, 'src/add.js', 'a + b', 'b + a');
  expect(await settled(project)).toMatchObject({ passing: true });
  project.write(withPragma('node'));
  expect((await settled(project)).failures).toMatchObject([{ file: ADD }]);
});

test('a file that starts ahead of the scan is not stored when its config changed unseen', async () => {
  const subject = subjectOf('vitest4');
  const config = (limit: number): Files => ({
    'node_modules/limit.json': { limit },
  });
  const project = shopOf(subject, {
    ...config(3),
    'vitest.config.js': `import { readFileSync } from 'node:fs';
export default { define: { LIMIT: JSON.parse(readFileSync('node_modules/limit.json', 'utf8')).limit } };`,
    ...witnessed(
      ADD,
      `import { add } from '../src/add.js';\ntest('adds', () => { assert.equal(add(1, 2), LIMIT); });`,
      subject,
    ),
  });
  await startDaemon(project);
  await settled(project);
  // A scan that is under way could see the second edit and miss the first.
  await until(async () =>
    expect(await project.json('summary')).toMatchObject({ daemon: { activity: 'idle' } }),
  );
  // The watcher does not look into node_modules.
  project.write(config(4));
  replace(project, 'src/add.js', 'a + b', 'a + b + 1');
  expect(await settled(project)).toMatchObject({ passing: true });
  expect(project.read('.redproof/daemon.log')).not.toContain(`Stored ${ADD}: failed`);
});
