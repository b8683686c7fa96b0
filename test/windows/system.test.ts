// What is particular to Windows: jobs, cmd, links, short names and files that are held open.
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { MutateAnswer, ProveAnswer, RunAnswer, VerifyAnswer } from '../../src/index.ts';
import { linkTo } from '../support/folder.ts';
import { ADD, executed, MINUS, signalled, until, witnessed } from '../support/shop.ts';
import { NODE_TEST, subjectOf } from '../support/subjects.ts';
import { windowsPath, windowsProject, type WindowsProject } from './wine/project.ts';

const VITEST = subjectOf('vitest4');
const SOURCE = { 'src/add.js': 'export function add(a, b) {\n  return a + b;\n}\n' };
const adds = (more = '', subject = NODE_TEST) =>
  witnessed(
    ADD,
    `import { add } from '../src/add.js'; import cp from 'node:child_process';
test('adds', async () => { ${more}; assert.equal(add(1, 2), 3); });`,
    subject,
  );
const cli = (project: WindowsProject): string => `node ${windowsPath(project.packed)}\\dist\\bin.cjs`;

/** Wine's processes are Linux's too. Each of these has the project's folder as its own, or in its command line. */
function processesOf({ scratch }: WindowsProject): string[] {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const line = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
      return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(windowsPath(scratch)) &&
        /node\.exe/.test(line)
        ? line
        : [];
    } catch {
      return [];
    }
  });
}

test('a hard kill leaves no process, even behind cmd or detached, and no change or scratch folder', async () => {
  const idle = `'-e', 'setInterval(function(){},1000)'`;
  const hang = `cp.spawn(process.execPath, [${idle}], { detached: true, stdio: 'ignore' }).unref();
    cp.spawn('node', [${idle}], { shell: true, stdio: 'ignore' }).unref();
    fs.writeFileSync('notes.txt', 'changed');
    if (add(1, 2) !== 3) { fs.writeFileSync(process.env.SCRATCH + '/began', ''); for (;;); }`;
  const project = windowsProject(VITEST, {
    ...SOURCE,
    ...adds(hang, VITEST),
    'notes.txt': 'first',
    'vitest.config.js': 'export default { test: { testTimeout: 600000 } };',
    'test/add.defects.json': { defects: [MINUS] },
  });
  const temp = join(project.scratch, 'tmp');
  const killer = `const child = require('child_process').spawn(process.execPath, process.argv.slice(1), { env: { ...process.env, TEMP: ${JSON.stringify(windowsPath(temp))} } });
    setInterval(() => require('fs').existsSync(process.env.SCRATCH + '/kill') && child.kill(), 50).unref();`;
  const { ended } = project.node(['-e', killer, `${project.packed}/dist/bin.cjs`, 'prove']);
  await signalled(project, 'began');
  await until(() =>
    expect(processesOf(project).filter((line) => line.includes('function(){}'))).not.toHaveLength(0),
  );
  expect(project.read('notes.txt')).toBe('changed');
  project.write({ '../kill': '' });
  await ended;
  await until(() => expect(processesOf(project)).toEqual([]));
  expect([
    project.read('notes.txt'),
    readdirSync(temp).filter((name) => name.startsWith('redproof')),
  ]).toEqual(['first', []]);
});

test('a script for cmd keeps its backslashes and gets its variables, as cmd gives them', async () => {
  const script = 'SET ZONE=%OUTER%-1&& set "TWO=a b" && node --test test\\add.test.js';
  const project = windowsProject(NODE_TEST, {
    ...SOURCE,
    ...adds(`assert.deepEqual([process.env.ZONE, process.env.TWO], ['north-1', 'a b'])`),
    'package.json': { type: 'module', scripts: { test: script } },
  });
  project.env.OUTER = 'north';
  expect(await project.cmd(script)).toMatchObject({ exit: 0 });
  expect(await project.json<RunAnswer>('run')).toMatchObject({ exit: 0, counts: { states: { passed: 1 } } });
});

test('a result stays current when only the letter case of a variable that it read is another', async () => {
  const project = windowsProject(NODE_TEST, { ...SOURCE, ...adds('process.env.Region') });
  const runWith = async (variables: Record<string, string>): Promise<string[]> => {
    Object.assign(project.env, variables);
    expect(await project.json('run')).toMatchObject({ exit: 0 });
    for (const name of Object.keys(variables)) delete project.env[name];
    return executed(project);
  };
  expect([
    await runWith({ REGION: 'a' }),
    await runWith({ region: 'a' }),
    await runWith({ REGION: 'b' }),
  ]).toEqual([[ADD], [], [ADD]]);
});

test('verify follows a renamed file without a link, in a temporary folder that is named by its short name', async () => {
  const project = windowsProject(VITEST, {
    'src/sum.js': `// Adds two numbers.\n// Both must be numbers.\n// The sum is not rounded.\nexport function add(a, b) {\n  return a * b;\n}\n`,
  });
  project.commit('fix: add', {
    'src/sum.js': null,
    'src/add.js': project.read('src/sum.js').replace('*', '+'),
    ...adds('', VITEST),
  });
  const temp = join(project.scratch, 'A long name');
  mkdirSync(temp);
  const short = /(\S+~\S+) +A long name/.exec(
    (await project.cmd(`dir /x ${project.env.SCRATCH}`)).stdout,
  )?.[1];
  expect(short).toBeDefined();
  const { stdout } = await project.cmd(
    `set TEMP=${project.env.SCRATCH}\\${short}\n${cli(project)} verify HEAD --json`,
  );
  expect(JSON.parse(stdout) as VerifyAnswer).toMatchObject({ verdict: 'caught' });
});

test('a mutation reaches a Node child that a test starts through cmd', async () => {
  const project = windowsProject(NODE_TEST, {
    ...SOURCE,
    'bin/add.js': `import { add } from '../src/Add.js'; console.log(add(1, 2));`,
    ...witnessed(
      ADD,
      `import cp from 'node:child_process';\ntest('adds', async () => {
      const printed = await new Promise((done) => cp.exec('node bin\\\\add.js', (_error, text) => done(text)));
      assert.equal(printed.trim(), '3');\n});`,
    ),
    'test/add.defects.json': { defects: [MINUS] },
  });
  expect((await project.json<ProveAnswer>('prove')).defects).toMatchObject([{ state: 'detected' }]);
});

test('cmd runs the hook that init writes, and merge expands a pattern itself', async () => {
  const project = windowsProject(NODE_TEST, { ...SOURCE, ...adds() });
  project.write({ 'node_modules/redproof': linkTo(project.packed) });
  await project.run('init', '--yes', '--hook', '--gate');
  const { hooks } = JSON.parse(project.read('.claude/settings.json')) as {
    hooks: { Stop: [{ hooks: [{ command: string }] }] };
  };
  project.write({ 'src/add.js': 'export const add = (a, b) => a - b;\n' });
  await project.run('run');
  project.env.CLAUDE_PROJECT_DIR = windowsPath(project.root);
  const event = { hook_event_name: 'Stop', session_id: 'one', cwd: windowsPath(project.root) };
  const { stdout } = await project.cmd(`cd \\\n${hooks.Stop[0].hooks[0].command}`, JSON.stringify(event));
  expect(JSON.parse(stdout)).toMatchObject({ decision: 'block', reason: expect.stringContaining('adds') });

  project.write(SOURCE);
  await project.run('mutate', '--shard', '1/1', '--out', 'shard-1.json');
  expect(existsSync(join(project.root, 'shard-1.json'))).toBe(true);
  expect((await project.json<MutateAnswer>('merge', '.\\shard-*.json')).mutants).toHaveLength(2);
});
