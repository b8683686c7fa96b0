import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import type { VerifyAnswer } from '../../src/index.ts';
import type { Files } from '../support/folder.ts';
import { createProject, type Project } from '../support/project.ts';
import { NODE_TEST } from '../support/subjects.ts';

const HEAD = `import assert from 'node:assert'; import { execSync } from 'node:child_process'; import fs from 'node:fs';
import test from 'node:test'; import { fee } from '../src/fee.js';\n`;
const CHARGES = `test('charges', () => assert.equal(fee, 5));\n`;

function fixed(before: Files, after: Files, subject = 'Fix the fee'): Project {
  const files = { ...NODE_TEST.files, 'src/fee.js': 'export const fee = 0;', ...before };
  const project = createProject(files, { runner: null });
  project.commit(subject, { 'src/fee.js': 'export const fee = 5;', ...after });
  return project;
}

const rows = ({ tests }: VerifyAnswer): string[] =>
  tests.map(({ name, reasonCode }) => `${name.at(-1)} ${reasonCode}`);

test('a sparse, partial clone is told to fetch only the old source, and then verifies without the rest', async () => {
  const project = fixed(
    { 'README.md': 'old', 'other/a.js': 'old' },
    { 'README.md': 'new', 'test/fee.test.js': HEAD + CHARGES },
  );
  project.git('config', 'uploadpack.allowFilter', 'true');
  const root = join(project.scratch, 'clone');
  project.git('clone', '--quiet', '--filter=blob:none', '--sparse', pathToFileURL(project.root).href, root);
  project.git('-C', root, 'sparse-checkout', 'set', 'src', 'test');

  const { next } = await project.json<{ next: string }>('verify', '--root', root);
  const [, command = ''] = /`(.*)`/.exec(next) ?? [];
  expect(command).toBe(`git fetch --no-tags origin ${project.git('rev-parse', 'HEAD~:src/fee.js')}`);
  execSync(command, { cwd: root, stdio: 'ignore' });
  expect(rows(await project.json<VerifyAnswer>('verify', '--root', root))).toEqual(['charges assertion']);
});

test('a clone that is not marked as partial verifies without a lost picture, and not without lost code', async () => {
  const project = fixed({ 'demo.gif': 'GIF89a' }, { 'test/fee.test.js': HEAD + CHARGES });
  const lose = (name: string): void =>
    rmSync(join(project.root, '.git/objects', project.git('rev-parse', name).replace(/^../, '$&/')));
  lose('HEAD:demo.gif');
  expect(rows(await project.json<VerifyAnswer>('verify'))).toEqual(['charges assertion']);
  lose('HEAD~:src/fee.js');
  expect(await project.json('verify')).toMatchObject({
    exit: 3,
    reason: expect.stringContaining('lacks src/fee.js'),
  });
});

test('a file that a sparse checkout leaves out is not taken for deleted', async () => {
  const reads = `test('reads', () => assert.equal(fs.readFileSync('other/a.txt', 'utf8'), 'new'));`;
  const project = fixed({ 'other/a.txt': 'old' }, { 'other/a.txt': 'new' });
  project.git('sparse-checkout', 'set', 'src', 'test');
  project.write({ 'test/fee.test.js': HEAD + reads });
  expect(rows(await project.json<VerifyAnswer>('verify', '--against', 'HEAD~'))).toEqual(['reads assertion']);
});

test('an old LFS file that was never fetched makes no catch, and the command that fetches it is given', async () => {
  const id = createHash('sha256').update('old').digest('hex');
  const project = fixed(
    {
      '.gitattributes': 'src/rates.bin filter=lfs\n',
      'src/rates.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 3\n`,
    },
    {
      '.gitattributes': '',
      'src/rates.bin': 'new',
      'test/rates.test.js': `${HEAD}test('reads', () => assert.equal(fs.readFileSync('src/rates.bin').length, 3));`,
    },
  );
  const verified = await project.json<VerifyAnswer>('verify');
  expect(rows(verified)).toEqual(['reads not-fetched']);
  expect(verified.reason).toContain(`git lfs fetch origin ${verified.base} --include="src/rates.bin"`);
});

test('tests that ask git, or have another title in each run, get their verdicts', async () => {
  const tests = `test('asks git', () => {
  assert.match(String(execSync('git tag --force made-by-test && git ls-files src && git log --oneline')), /fee.js[^]*Start/);
  assert.equal(fee, 5);
});
test('at ' + Math.random(), () => assert.equal(fee, 5));`;
  const project = fixed({}, { 'test/fee.test.js': HEAD + tests });
  const before = project.snapshot();
  const verified = await project.json<VerifyAnswer>('verify');
  expect(verified.tests.map(({ verdict }) => verdict)).toEqual(['caught', 'caught']);
  expect(project.snapshot()).toEqual(before);
});

test('a commit that says it is no fix is not said to have missed a bug', async () => {
  const passes = `${HEAD}test('is a number', () => assert.equal(typeof fee, 'number'));`;
  const project = fixed({}, { 'test/fee.test.js': passes }, 'refactor(fee): name the constant');
  project.commit('Later', { 'README.md': '' });
  const verified = await project.json<VerifyAnswer>('verify', 'HEAD~');
  expect(verified).toMatchObject({ verdict: 'blind', notAFix: true });
  expect(verified).not.toHaveProperty('today');
  expect((await project.run('verify', 'HEAD~', '--format', 'markdown')).stdout).toMatch(
    /^(?![^]*\bbug\b)[^]*no fix/,
  );
});
