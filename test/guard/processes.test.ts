import { execFileSync, spawn } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../../src/process/alive.ts';
import { linkTo } from '../support/folder.ts';
import { installFolder } from '../support/installs.ts';
import { IS_WINDOWS, posixTest } from '../support/platform.ts';
import { eachRefused, faultsOf, guardedProject } from './support.ts';

const REMOVE = `require('node:fs').writeFileSync('made-' + process.pid + Math.random(), ''); require('node:fs').rmSync('keep.txt');`;

test('a child of Node and a thread are under the same guard, however they are started', async () => {
  const { project, tree, changed } = guardedProject('', { 'remove.cjs': `#!/usr/bin/env node\n${REMOVE}` });
  chmodSync(join(project.root, 'remove.cjs'), 0o755);
  const before = tree();
  // Windows and macOS add variables of their own.
  const listing = ['-p', 'Object.keys(process.env).join()'];
  const exactVariables = String(execFileSync(process.execPath, listing, { env: { ONLY: '1' } })).trim();
  const run = await changed(`
const said = (...args) => String(cp.spawnSync(...args).stderr);
for (const text of [
  said(process.execPath, ['remove.cjs']), said(process.execPath, ['remove.cjs'], { env: {} }), ${IS_WINDOWS ? '' : "said('./remove.cjs'),"} said('node remove.cjs', { shell: true }),
  said('node', ['-e', 'require("node:child_process").execFileSync(process.execPath, ["remove.cjs"])']),
  await promisify(cp.exec)('node remove.cjs').catch((error) => error.stderr),
  String((await once(cp.fork('remove.cjs', { silent: true }).stderr, 'data'))[0]),
  ...(await Promise.all([{}, { env: {} }, { env: (await import('node:worker_threads')).SHARE_ENV }].map(async (options) => (await once(new Worker('./remove.cjs', options), 'error'))[0].message))),
]) assert.match(text, /does not let changed code delete keep.txt/);
assert.equal(String(cp.execFileSync(process.execPath, ['-p', 'Object.keys(process.env).join()'], { env: { ONLY: '1' } })).trim(), ${JSON.stringify(exactVariables)});`);
  expect(faultsOf(run)).toEqual([]);
  expect(run.effects).toMatchObject({
    refused: { action: 'delete', subject: 'keep.txt' },
    usesOutsideState: false,
  });
  expect(tree()).toEqual(before);
});

const AS_UNMUTATED = `const folder = fs.mkdtempSync(os.tmpdir() + '/with space-');
cp.execFileSync('touch', [folder + '/made']); cp.execSync('ls data', { cwd: folder + '/../..' + '/project' });
const named = os.tmpdir() + '/' + Math.random().toString(36).slice(2); cp.execSync('mkdir ' + named); fs.rmdirSync(named);
const server = net.createServer().listen(0); await once(server, 'listening'); cp.execSync('echo :' + server.address().port); server.close();
cp.execSync('rm -f ./$NAME', { env: { ...process.env, NAME: 'absent' } }); cp.execFileSync('sh', { input: 'true' });
const shell = cp.spawn('bash'); shell.stdin.write('rm -rf ./'); shell.stdin.end('absent'); await once(shell, 'exit');`;

posixTest('another program starts only as in the unmutated run, or by the setting', async () => {
  const { tree, baseline, changed } = guardedProject(AS_UNMUTATED, {
    'redproof.json': { allowPrograms: ['uname'] },
  });
  const before = tree();
  expect(faultsOf(await baseline())).toEqual([]);
  const same = await changed(`${AS_UNMUTATED} cp.execSync('uname -s'); cp.spawnSync('uname', ['-m']);`);
  expect([faultsOf(same), same.effects]).toMatchObject([[], { refused: undefined, usesOutsideState: true }]);

  const other = await changed(
    eachRefused([
      `cp.execSync('rm -rf data')`,
      `cp.execSync('ls data', { cwd: 'data' })`,
      `cp.execFileSync('touch', ['keep.txt'])`,
      `cp.execSync('mkdir ' + os.tmpdir() + '/*')`,
      `cp.spawnSync('rm', ['keep.txt'])`,
      `cp.spawn('rm', ['keep.txt'])`,
      `await promisify(cp.exec)('rm keep.txt')`,
      `await promisify(cp.execFile)('rm', ['keep.txt'])`,
      `cp.execSync('rm -f ./$NAME', { env: { ...process.env, NAME: 'keep.txt' } })`,
      `cp.execFileSync('sh', { input: 'rm keep.txt' })`,
      `cp.spawn('bash').stdin.write('rm keep.txt\\n')`,
      `const shell = cp.spawn('bash'); shell.stdin.write('rm -rf ./'); shell.stdin.end()`,
      `cp.execSync('uname; rm keep.txt')`,
      `cp.execSync('node -v && rm keep.txt')`,
      `cp.spawnSync(process.execPath, ['--experimental-permission', '--allow-fs-write=*', '-e', '1'])`,
    ]),
  );
  expect(faultsOf(other)).toEqual([]);
  expect(other.effects?.refused).toMatchObject({ action: 'start', subject: '`rm -rf data`' });
  expect(tree()).toEqual(before);
});

test('changed code signals only the processes of its run', async () => {
  const bystander = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
  onTestFinished(() => void bystander.kill());
  const { changed } = guardedProject();
  const own = await changed(`process.kill(${bystander.pid}, 0);
const child = cp.spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']); process.kill(child.pid); await once(child, 'exit');`);
  expect([faultsOf(own), own.effects?.refused]).toEqual([[], undefined]);
  const foreign = await changed(
    eachRefused([`process.kill(${bystander.pid})`, `process.kill('${bystander.pid}', 9)`]),
  );
  expect([faultsOf(foreign), foreign.effects?.refused?.action]).toEqual([[], 'signal']);
  expect(isAlive(bystander.pid!)).toBe(true);
});

const NAMED_SOCKET = join(IS_WINDOWS ? '\\\\.\\pipe' : '/tmp', `redproof-test-${process.pid}.sock`);

test('a run shares a fixed port and a connection, but no port or folder that is its own', async () => {
  const serving = (
    port: string,
  ): string => `const server = net.createServer((socket) => socket.end()).listen(${port}); await once(server, 'listening');
await once(net.connect(${port === '0' ? 'server.address().port' : port}).resume(), 'close'); server.close();`;
  const sharing = async (body: string) => (await guardedProject(body).baseline()).effects?.shares;
  expect({
    own: await sharing(`${serving('0')} fs.writeFileSync(fs.mkdtempSync('own-') + '/x', '');`),
    named: await sharing(serving(JSON.stringify(NAMED_SOCKET))),
    connection: await sharing(`await once(net.connect(outside + '/absent'), 'error');`),
  }).toEqual({ own: false, named: true, connection: true });
});

posixTest(
  'what another program does to the paths that it is given is undone, and loses no file',
  async () => {
    const body = `assert.ok(!fs.existsSync('packed.tar')); cp.execSync('tar cf packed.tar data && cp keep.txt data/ && rm data/a.txt');
const kept = fs.readFileSync('keep.txt'); cp.execFileSync('sed', ['-i', 's/kept/edited/', 'keep.txt']); fs.appendFileSync('keep.txt', kept);
cp.execFileSync('echo', ['more'], { stdio: ['ignore', fs.openSync('handed.txt', 'w'), 'ignore'] });
cp.execSync('sh remove.sh'); for (let n = 0; n < 600; n++) fs.writeFileSync('made' + n, ''); fs.writeFileSync('tracked.txt', 'tracked');`;
    const { tree, baseline, changed } = guardedProject(body, {
      'remove.sh': 'rm tracked.txt',
      'tracked.txt': 'tracked',
      'handed.txt': 'handed',
    });
    const before = tree();
    for (const run of [baseline, () => changed(body)]) {
      expect(faultsOf(await run())).toEqual([]);
      expect(tree()).toEqual(before);
    }
  },
);

posixTest('a script that the run writes counts as a command, and tsx starts a guarded child', async () => {
  const script = (folder: string): string =>
    `const path = fs.mkdtempSync(os.tmpdir() + '/s-') + '/clean.sh'; fs.writeFileSync(path, 'rm -rf ${folder}'); cp.execFileSync('sh', [path]);`;
  const { tree, baseline, changed } = guardedProject(script('data/out'), {
    'remove.cts': REMOVE,
    'node_modules/tsx': linkTo(join(installFolder('tsx'), 'node_modules/tsx')),
  });
  const before = tree();
  await baseline();
  expect((await changed(script('data/out'))).effects?.refused).toBeUndefined();
  expect((await changed(script('data/'))).effects?.refused).toMatchObject({ action: 'start' });
  expect(
    (await changed(`cp.execSync('QUIET=1 node node_modules/tsx/dist/cli.mjs remove.cts "(a)"');`)).effects
      ?.refused,
  ).toMatchObject({ action: 'delete', subject: 'keep.txt' });
  expect(tree()).toEqual(before);
});
