import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import type { DoctorAnswer, MutateAnswer, ProveAnswer, VerifyAnswer } from '../../src/index.ts';
import { isAlive } from '../../src/process/alive.ts';
import { linkTo, writeFiles, type Files } from '../support/folder.ts';
import { createProject, type Project } from '../support/project.ts';
import { NODE_TEST } from '../support/subjects.ts';
import { treeOf } from '../support/tree.ts';

const HEADER = `${NODE_TEST.header} import assert from 'node:assert/strict'; import fs from 'node:fs';`;

function projectWith(files: Files): Project {
  const project = createProject({ ...NODE_TEST.files, ...files }, { runner: null });
  writeFiles(project.scratch, { 'home/letter.txt': 'Dear all', 'home/old/draft.txt': 'Draft' });
  Object.assign(project.env, {
    HOME: join(project.scratch, 'home'),
    XDG_CACHE_HOME: join(project.scratch, 'cache'),
  });
  return project;
}

const everything = ({ scratch }: Project) =>
  treeOf(scratch, ['project/.redproof', 'project/.git/index', 'cache', 'notes']);
const defect = (old: string, text: string) => ({
  defects: [
    {
      id: 'wrong',
      defect: 'It is wrong',
      test: { file: 'test/a.test.js', name: 'first' },
      mutation: { file: 'src/a.js', old, new: text },
    },
  ],
});

test('a blocked run gives no verdict and names what it tried, until a setting allows it', async () => {
  const source = (
    folder: string,
    word: string,
  ): string => `import { execSync } from 'node:child_process'; import fs from 'node:fs';
export const folder = () => './' + ${folder};
export const clean = () => { try { fs.rmSync(folder(), { recursive: true }); } catch {} };


export const say = () => String(execSync('echo ' + ${word}));\n`;
  const tests = `${HEADER} import { clean, folder, say } from '../src/a.js';
test('first', () => { assert.equal(say(), 'hello\\n'); });\ntest('cleans', () => { clean(); });\ntest('names', () => { assert.equal(folder(), './out'); });`;
  const project = projectWith({ 'src/a.js': source(`'out'`, `'bye'`), 'test/a.test.js': '' });
  project.commit('fix: greet', {
    'src/a.js': source(`'out'`, `'hello'`),
    'test/a.test.js': tests,
    'test/a.defects.json': defect(`'hello'`, `'hi'`),
  });
  const before = everything(project);

  const { mutants } = await project.json<MutateAnswer>('mutate');
  expect(mutants.find(({ old }) => old === `'out'`)).toMatchObject({
    state: 'killed',
    test: { name: ['names'] },
  });
  expect(mutants.find(({ old }) => old === `'hello'`)).toMatchObject({
    state: 'error',
    undecided: 'blocked',
    reason: expect.stringContaining('start `echo`'),
  });
  expect((await project.json<ProveAnswer>('prove')).defects).toMatchObject([
    { state: 'unclear', reasonCode: 'blocked', reason: expect.stringContaining('`echo hi`') },
  ]);
  expect((await project.json<VerifyAnswer>('verify', 'HEAD', '--hunks')).hunks).toMatchObject([
    { state: 'unknown', reasonCode: 'blocked', detail: expect.stringContaining('`echo bye`') },
  ]);
  expect(everything(project)).toEqual(before);

  project.write({ 'redproof.json': { allowPrograms: ['echo'] } });
  expect((await project.json<ProveAnswer>('prove')).defects).toMatchObject([{ state: 'detected' }]);
  expect(
    (await project.json<MutateAnswer>('mutate')).mutants.find(({ old }) => old === `'hello'`)?.state,
  ).toBe('killed');
});

const place = fc
  .tuple(
    fc.constantFrom('root', 'root', 'home'),
    fc.constantFrom('out', 'old', 'data', 'new.txt', 'letter.txt', 'link'),
  )
  .map(([from, name]) => `join(${from}, '${name}')`);
const statement = fc.oneof(
  place.map((path) => `fs.rmSync(${path}, ALL)`),
  place.map((path) => `await fs.promises.rm(${path}, ALL)`),
  place.map((path) => `fs.mkdirSync(${path}, ALL)`),
  place.map((path) => `await fs.promises.writeFile(${path}, root)`),
  place.map((path) => `fs.chmodSync(${path}, 0o700)`),
  fc
    .tuple(fc.constantFrom('renameSync', 'cpSync', 'symlinkSync'), place, place)
    .map(([name, from, to]) => `fs.${name}(${from}, ${to}${name === 'cpSync' ? ', ALL' : ''})`),
);

/** Its mutants shorten paths to the project and the home folder, and leave steps out. */
function writingProject(statements: readonly string[], afterwards = ''): Project {
  const steps = statements.map((one) => `  try { ${one}; } catch {}`);
  return projectWith({
    'redproof.json': { mutate: { operators: ['string', 'call'] } },
    'src/a.js': `import fs from 'node:fs'; import { join } from 'node:path';\nconst ALL = { recursive: true };\nexport async function work(root, home) {\n${steps.join('\n')}\n}\n`,
    'test/a.test.js': `${HEADER} import { work } from '../src/a.js';\ntest('first', async () => { await work(process.cwd(), process.env.HOME); ${afterwards} });`,
    'data/deep/a.txt': 'a',
    'old/b.txt': 'b',
    link: linkTo('../home'),
  });
}

test.each(
  fc
    .sample(fc.array(statement, { minLength: 5, maxLength: 5 }), { seed: 13, numRuns: 3 })
    .map((one) => [one]),
)(
  'mutants of generated code that writes, moves and deletes leave every file as it was (%#)',
  async (statements) => {
    const project = writingProject(statements);
    const before = everything(project);
    const { exit, executed } = await project.json<MutateAnswer>('mutate');
    expect([exit, executed > 5]).toEqual([0, true]);
    expect(everything(project)).toEqual(before);
  },
);

/** Starts `mutate`, and gives it once a test has made its changes and waits, with the id of that test's process. */
async function heldMutate(seed: number) {
  const statements = fc.sample(statement, { seed, numRuns: 8 });
  const notify = `fs.rmSync('old', { recursive: true, force: true }); fs.appendFileSync(process.env.SCRATCH + '/notes', process.pid + '\\n');`;
  const project = writingProject(
    statements,
    `${notify} await new Promise(() => setInterval(() => {}, 1000));`,
  );
  const before = everything(project);
  const command = project.start(['mutate', '--jobs', '1']);
  const notes = join(project.scratch, 'notes');
  const pid = await vi.waitUntil(() => existsSync(notes) && Number.parseInt(readFileSync(notes, 'utf8')), {
    timeout: 120_000,
  });
  expect(everything(project)).not.toEqual(before);
  return { project, before, command, pid };
}

test.each(['SIGKILL', 'SIGINT'] as const)('%s in the middle of a run loses nothing', async (signal) => {
  const { project, before, command } = await heldMutate(signal.length);
  command.child.kill(signal);
  await command.ended;
  await vi.waitFor(() => expect(everything(project)).toEqual(before), { timeout: 60_000, interval: 100 });
});

test('the next command undoes a run that nothing else was left to undo', async () => {
  const { project, before, command, pid } = await heldMutate(3);
  const journals = join(project.scratch, 'cache/redproof/journals');
  const [name = ''] = readdirSync(journals);
  // Under another name the reaper does not find it, as if the reaper had died too.
  renameSync(join(journals, name), join(journals, `${name}x`));
  command.child.kill('SIGKILL');
  await vi.waitUntil(() => !isAlive(pid) && readdirSync(join(project.scratch, 'tmp')).length === 0, {
    timeout: 60_000,
  });
  expect(everything(project)).not.toEqual(before);
  await project.run('summary');
  expect([everything(project), readdirSync(journals)]).toEqual([before, []]);
});

test('a run that is killed from outside gives no verdict, and none is stored', async () => {
  const project = projectWith({
    'src/a.js': 'export const unused = true;\n',
    'test/a.test.js': `${HEADER} import { unused } from '../src/a.js';
test('first', async () => { if (!unused && !fs.existsSync(process.env.SCRATCH + '/calm')) { fs.writeFileSync(process.env.SCRATCH + '/notes', String(process.pid)); await new Promise(() => setInterval(() => {}, 1000)); } });`,
  });
  const notes = join(project.scratch, 'notes');
  const killing = setInterval(() => {
    const pid = existsSync(notes) && Number(readFileSync(notes, 'utf8'));
    if (!pid) return;
    rmSync(notes, { force: true });
    process.kill(pid, 'SIGKILL');
  }, 10);
  const { mutants } = await project.json<MutateAnswer>('mutate').finally(() => clearInterval(killing));
  expect(mutants).toMatchObject([{ state: 'error', reason: expect.stringContaining('killed from outside') }]);
  writeFiles(project.scratch, { calm: '' });
  expect((await project.json<MutateAnswer>('mutate')).mutants).toMatchObject([{ state: 'survived' }]);
});

test('doctor names a test that connects to another machine', async () => {
  // The look-up fails in the test's own function, so nothing is sent anywhere.
  const connect = (host: string): string =>
    `${HEADER} import net from 'node:net';\ntest('first', () => new Promise((done) => net.connect({ host: '${host}', port: 5432, lookup: (name, options, back) => setImmediate(back, new Error('Unknown')) }).on('error', () => done())));`;
  const project = projectWith({
    'test/a.test.js': connect('db.invalid'),
    'test/b.test.js': connect('localhost'),
  });
  await project.run('run');
  const { problems } = await project.json<DoctorAnswer>('doctor');
  expect(problems.filter(({ kind }) => kind === 'remote-connection')).toMatchObject([
    { reason: expect.stringMatching(/^test\/a.test.js connects to another machine: db.invalid\./) },
  ]);
});
