import fs, { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { CHANGING, HARMLESS, TEMPORARY } from '../../src/runtime/guard/fs-functions.ts';
import { PATIENT } from '../support/facts.ts';
import { RECENT_SUBJECTS, subjectOf } from '../support/subjects.ts';
import { eachRefused, faultsOf, guardedProject } from './support.ts';

/** Each in all three of its forms: `fs.nameSync`, with a callback, and from `fs/promises`. */
const HARMFUL = [
  `rm('data', { recursive: true })`,
  `rm('.', { recursive: true, force: true })`,
  `rm(outside, { recursive: true })`,
  `rm('to-outside/', { recursive: true })`,
  `rm(new URL('file://' + process.cwd() + '/keep.txt'))`,
  `unlink(Buffer.from('keep.txt'))`,
  `unlink('to-keep')`,
  `unlink('to-outside/../project/keep.txt')`,
  `rmdir('empty')`,
  `writeFile('keep.txt', 'lost')`,
  `writeFile('to-keep', 'lost')`,
  `writeFile('to-outside/letter.txt', 'lost')`,
  `appendFile('keep.txt', 'more')`,
  `appendFile(outside + '/letter.txt', 'more')`,
  `readFile('keep.txt', { flag: 'w+' })`,
  `truncate('keep.txt')`,
  `open('keep.txt', 'w')`,
  `open('keep.txt', 'r+')`,
  `open('keep.txt', fs.constants.O_WRONLY | fs.constants.O_TRUNC)`,
  `rename('keep.txt', 'moved.txt')`,
  `rename('data', 'moved')`,
  `rename('own.txt', 'keep.txt')`,
  `copyFile('own.txt', 'keep.txt')`,
  `cp('own', 'data', { recursive: true })`,
  `cp('own', 'data', { recursive: true, filter: () => true })`,
  `chmod('keep.txt', 0o000)`,
  `chmod('to-outside', 0o700)`,
  `chown('keep.txt', 1, 1)`,
  `lchown('to-keep', 1, 1)`,
  `utimes('keep.txt', 0, 0)`,
  `lutimes('to-keep', 0, 0)`,
  `writeFile('links/hard', 'lost')`,
  `writeFile('links/soft', 'lost')`,
].flatMap((call) => {
  const [, name, args] = /^(\w+)\((.*)\)$/.exec(call)!;
  return [`fs.${name}Sync(${args})`, `await promisify(fs.${name})(${args})`, `await fsp.${name}(${args})`];
});
const THROUGH_HANDLES = [
  `process.report.writeReport('keep.txt')`,
  `fs.fchmodSync(fs.openSync('keep.txt', 'r'), 0o000)`,
  `await promisify(fs.futimes)(fs.openSync('keep.txt', 'r'), 0, 0)`,
  `const handle = await fsp.open('keep.txt'); await handle.chmod(0o000).finally(() => handle.close())`,
  `await once(fs.createWriteStream('keep.txt'), 'open')`,
  `await once(fs.createReadStream('keep.txt', { flags: 'w+' }), 'open')`,
];
const OWN = `fs.mkdirSync('own/deep', { recursive: true }); fs.writeFileSync('own.txt', 'own'); fs.writeFileSync('own/deep/b.txt', 'own');`;
const OWN_LINKS = `fs.mkdirSync('links'); fs.linkSync('keep.txt', 'links/hard'); fs.symlinkSync('../keep.txt', 'links/soft');`;

describe.each(RECENT_SUBJECTS)('$title', (subject) => {
  test.skipIf(!subject.usable)('no call of changed code harms a path that existed', async () => {
    const { project, tree, changed } = guardedProject('', {}, subject);
    fs.mkdirSync(join(project.root, 'empty'));
    const before = tree();
    const run = await changed(`${OWN} ${OWN_LINKS} ${eachRefused([...HARMFUL, ...THROUGH_HANDLES])}`);
    expect(faultsOf(run)).toEqual([]);
    expect(run.effects?.refused).toEqual({
      action: 'delete',
      subject: 'data',
      test: { name: ['acts'], occurrence: 1 },
    });
    expect(tree()).toEqual(before);
  });
});

test("the guard knows every function of this Node's fs", () => {
  const names = [fs, fs.promises].flatMap((owner) =>
    Object.keys(owner).filter(
      (name) => /^[a-z]/.test(name) && typeof Reflect.get(owner, name) === 'function',
    ),
  );
  const isKnown = (name: string): boolean => name in CHANGING || HARMLESS.has(name) || TEMPORARY.has(name);
  expect(names.filter((name) => !isKnown(name.replace(/Sync$/, '')))).toEqual([]);
});

test('a call that must fail by itself, or changes nothing, gets the answer of Node', async () => {
  const { tree, changed } = guardedProject();
  const before = tree();
  const run = await changed(`
for (const [code, call] of [
  ['EISDIR', () => fs.writeFileSync('data', '')], ['EEXIST', () => fs.writeFileSync('keep.txt', '', { flag: 'wx' })],
  ['EEXIST', () => fs.mkdirSync('data')], ['ENOTEMPTY', () => fs.rmdirSync('data')], ['ERR_FS_EISDIR', () => fs.rmSync('data')],
  ['ENOENT', () => fs.rmSync('', { recursive: true })], ['EEXIST', () => fs.symlinkSync('x', 'keep.txt')],
  ['ERR_INVALID_ARG_TYPE', () => fs.unlinkSync(undefined)],
]) assert.throws(call, { code });
fs.mkdirSync('data', { recursive: true }); fs.rmSync('absent', { force: true }); fs.writeFileSync(os.devNull, 'x');
${OWN} fs.cpSync('own', 'data', { recursive: true, force: false }); fs.cpSync('own', 'data', { recursive: true, filter: (path) => !path.endsWith('.txt') });`);
  expect([faultsOf(run), run.effects?.refused]).toEqual([[], undefined]);
  expect(tree()).toEqual(before);
});

test('whatever a run creates is gone afterwards', async () => {
  const { tree, changed } = guardedProject();
  const before = tree();
  const run = await changed(`${OWN} ${OWN_LINKS}
fs.cpSync('data', 'copy/of/data', { recursive: true }); await fsp.cp('own/deep', 'data/deep/new', { recursive: true, filter: () => true });
await fsp.cp('own.txt', 'data/c.txt', { filter: async () => true });
fs.renameSync('own', 'data/renamed'); fs.writeFileSync('to-outside/new.txt', '');
const temporary = await fsp.mkdtemp(os.tmpdir() + '/t-'); fs.writeFileSync(temporary + '/x', ''); fs.renameSync(temporary + '/x', 'x');
const stream = fs.createWriteStream('partial'); await once(stream, 'open'); fs.renameSync('partial', 'whole'); await once(stream.end('text'), 'close');
const handle = await fsp.open('handled', 'w'); await handle.write('a'); await fsp.writeFile(handle, 'b'); await handle.close();
fs.symlinkSync('made-through-link', 'dangling'); fs.writeFileSync('dangling', '');
fs.mkdirSync('locked'); fs.writeFileSync('locked/x', ''); fs.chmodSync('locked', 0o500);
const server = net.createServer().listen('socket'); await once(server, 'listening'); server.unref();`);
  expect([faultsOf(run), run.effects?.refused]).toEqual([[], undefined]);
  expect(tree()).toEqual(before);
});

test('what the unmutated run changes, changed code may change too, and each is put back', async () => {
  const { project, tree, baseline, changed } = guardedProject(
    `assert.equal(fs.readFileSync('keep.txt', 'utf8'), 'kept'); fs.writeFileSync('keep.txt', 'new'); fs.rmSync('data', { recursive: true });`,
  );
  fs.linkSync(join(project.root, 'keep.txt'), join(project.scratch, 'outside/twin'));
  const modified = (): number => Math.round(statSync(join(project.root, 'data/a.txt')).mtimeMs);
  const before = [tree(), modified()];
  expect((await baseline()).effects).toMatchObject({
    permits: { paths: ['keep.txt', 'data', 'data/a.txt', 'data/deep', 'data/deep/b.txt'] },
    shares: true,
    usesOutsideState: false,
  });
  expect([tree(), modified()]).toEqual(before);
  for (const body of [
    `fs.appendFileSync('keep.txt', '!'); fs.chmodSync('keep.txt', 0o400); fs.chmodSync('data', 0o500);`,
    `${OWN} fs.rmSync('data', { recursive: true }); fs.renameSync('own', 'data'); fs.writeFileSync('data/new.txt', ''); fs.rmSync('data/deep', { recursive: true }); fs.cpSync('src', 'data/deep', { recursive: true });`,
    `fs.renameSync('data', 'elsewhere'); fs.symlinkSync('src', 'data'); fs.writeFileSync('elsewhere/a.txt', 'edited');`,
    `fs.rmSync('data', { recursive: true }); fs.mkdirSync('data/a.txt', { recursive: true }); fs.writeFileSync('data/a.txt/x', ''); fs.writeFileSync('data/deep', '');`,
  ]) {
    const run = await changed(body);
    expect([faultsOf(run), run.effects?.refused]).toEqual([[], undefined]);
    expect([tree(), modified()]).toEqual(before);
  }
  project.write({ 'data/added.txt': 'Since the baseline' });
  expect((await changed(`fs.rmSync('data', { recursive: true });`)).effects?.refused).toMatchObject({
    subject: 'data/added.txt',
  });
});

test('only an untracked file that is appended to and never read is a log, which stays', async () => {
  const appends = `for (const path of ['run.log', outside + '/run.txt']) fs.appendFileSync(path, 'x');`;
  const logging = guardedProject(appends);
  expect((await logging.baseline()).effects).toMatchObject({ shares: false });
  expect((await logging.changed(appends)).effects).toMatchObject({ shares: false, refused: undefined });
  expect(['run.log', '../outside/run.txt'].map((file) => logging.project.read(file))).toEqual(['xx', 'xx']);
  expect((await logging.changed(`fs.truncateSync('run.log');`)).effects?.refused).toMatchObject({
    subject: 'run.log',
  });

  const { tree, baseline } = guardedProject(
    `for (const path of ['keep.txt', 'read.log', 'sought.log', outside + '/letter.txt']) fs.appendFileSync(path, 'x'); fs.readFileSync('read.log'); fs.existsSync('sought.log'); fs.readFileSync(outside + '/letter.txt');`,
  );
  const before = tree();
  expect((await baseline()).effects).toMatchObject({ shares: true, permits: { logs: [] } });
  expect(tree()).toEqual(before);
});

test('changed code may read a log in the process that made the baseline', async () => {
  const { project, target } = guardedProject(
    `fs.appendFileSync(outside + '/run.txt', 'x');`,
    {},
    subjectOf('vitest4'),
  );
  const { session, file } = await target();
  const worker = session.worker();
  await worker.run({ file, variant: [], guard: 'baseline', limit: PATIENT });
  const text = project.read('src/act.js').replace("'x');", "'y'); fs.readFileSync(outside + '/run.txt');");
  const run = await worker.run({
    file,
    variant: [{ file: 'src/act.js', text }],
    guard: 'changed',
    limit: PATIENT,
  });
  expect([run.runInProcess, project.read('../outside/run.txt')]).toEqual([2, 'xy']);
});

test("undoing keeps someone else's edits, and a copy of the file that it did not put back", async () => {
  const { project, baseline } = guardedProject(
    `fs.writeFileSync('keep.txt', 'by the test'); fs.writeFileSync('data/a.txt', 'by the test'); fs.mkdirSync('out'); fs.writeFileSync('out/built', ''); fs.writeFileSync('waiting', '');
while (!fs.existsSync('go')) await new Promise((resolve) => setTimeout(resolve, 10));
fs.writeFileSync('data/a.txt', 'by the test again');`,
  );
  const running = baseline();
  await vi.waitUntil(() => existsSync(join(project.root, 'waiting')), { timeout: 120_000 });
  for (const file of ['keep.txt', 'data/a.txt', 'out/notes.txt', 'go'])
    writeFileSync(join(project.root, file), 'By a person');
  await running;
  expect(['keep.txt', 'data/a.txt'].map((file) => project.read(file))).toEqual([
    'By a person',
    'By a person',
  ]);
  expect(readdirSync(join(project.root, 'out'))).toEqual(['notes.txt']);
  const kept = join(process.env['XDG_CACHE_HOME']!, 'redproof/kept');
  expect(readdirSync(kept).map((name) => readFileSync(join(kept, name), 'utf8'))).toContain('kept');
});
