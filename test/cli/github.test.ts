import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { fileIssues } from '../../src/commands/comment.ts';
import { GitHub } from '../../src/project/git/github.ts';
import { mockGitHub, postsByOthers } from '../support/github.ts';
import { posixTest } from '../support/platform.ts';
import { ADD, NEG, replace, shopOf } from '../support/shop.ts';

const CHECKOUT = join(import.meta.dirname, '../..');

test('one comment is kept up to date past pages, rate limits and marks by others, and a fork carries on', async () => {
  const github = await mockGitHub();
  const project = shopOf();
  project.write({ 'event.json': { pull_request: { number: 7 } } });
  Object.assign(project.env, github.env, { GITHUB_EVENT_PATH: 'event.json' });
  const post = async (body: string): Promise<unknown> => {
    project.write({ 'report.md': body });
    const { outcome, code } = await project.json('comment', 'report.md');
    return outcome ?? code;
  };
  github.comments.push(...postsByOthers(230, '<!-- redproof -->\nNot ours.'));
  expect([await post(''), await post('First.'), await post('First.')]).toEqual([
    'nothing-to-say',
    'created',
    'unchanged',
  ]);
  github.obstacles.push(
    { status: 429, headers: { 'retry-after': '0' } },
    { status: 403, headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' } },
  );
  expect(await post('A line.\n'.repeat(9_000))).toBe('updated');
  expect(github.comments.slice(229).map(({ body }) => body.slice(-12))).toEqual([
    '->\nNot ours.',
    's left out._',
  ]);
  github.obstacles.push({ status: 429, headers: { 'retry-after': '3600' } });
  expect(await post('Later.')).toBe('github-rate-limit');
  project.env.GITHUB_TOKEN = 'reader';
  expect(await post('From a fork.')).toBe('read-only');
});

test('each key has a comment of its own', async () => {
  const github = await mockGitHub();
  const project = shopOf();
  project.write({ 'event.json': { pull_request: { number: 7 } }, 'report.md': 'A report.' });
  Object.assign(project.env, github.env, { GITHUB_EVENT_PATH: 'event.json' });
  const post = async (...flags: string[]): Promise<unknown> =>
    (await project.json('comment', 'report.md', ...flags)).outcome;
  expect([
    await post('--key', 'a'),
    await post('--key', 'b'),
    await post(),
    await post('--key', 'a'),
  ]).toEqual(['created', 'created', 'created', 'unchanged']);
});

test('an issue is filed once for each commit', async () => {
  const github = await mockGitHub();
  github.issues.push(...postsByOthers(150, 'Another matter.'));
  const file = async (): Promise<unknown> =>
    fileIssues([{ sha: 'abc', title: 'Gap', body: 'Words' }], new GitHub(github.env));
  expect([await file(), await file()]).toMatchObject([
    [{ number: 150, filed: true }],
    [{ number: 150, filed: false }],
  ]);
});

posixTest('the Action writes the summary and its verdict, and takes no input for shell', async () => {
  const project = shopOf();
  replace(project, 'src/add.js', 'a + b', 'b + a');
  replace(project, ADD, `'adds'`, `'adds up'`);
  const { runs } = parse(readFileSync(join(CHECKOUT, 'action.yml'), 'utf8')) as {
    runs: { steps: { run: string }[] };
  };
  const act = (base: string, event: Record<string, string> = {}): [number | null, string, string] => {
    project.write({ '../output': '', '../summary': '' });
    const files = {
      GITHUB_OUTPUT: '../output',
      GITHUB_STEP_SUMMARY: '../summary',
      GITHUB_ACTION_PATH: CHECKOUT,
      RUNNER_TEMP: project.scratch,
    };
    const inputs = {
      REDPROOF_BASE: base,
      REDPROOF_COMMAND: 'check',
      REDPROOF_FAIL_ON: 'blind',
      REDPROOF_TIMEOUT: '60000',
    };
    const { status } = spawnSync('bash', ['-eo', 'pipefail', '-c', runs.steps[0]!.run], {
      cwd: project.root,
      env: { ...process.env, ...project.env, ...files, ...inputs, ...event },
    });
    return [status, project.read('../output').split('\n').slice(0, 2).join(' '), project.read('../summary')];
  };
  expect(act('main')).toEqual([0, 'verdict=blind code=1', expect.stringContaining('| adds up<br>')]);
  expect(act('--all $(touch x)')).toEqual([
    0,
    'verdict=refused code=3',
    expect.stringContaining('could not answer'),
  ]);

  // The pull request's test is blind. Another commit, which came after the event's base, has one that catches.
  const stale = project.git('rev-parse', 'HEAD');
  project.git('switch', '--quiet', '--create', 'pull');
  const head = project.commit('Swap the operands');
  project.git('switch', '--quiet', 'main');
  replace(project, 'src/neg.js', '-a', '0 - a');
  replace(project, NEG, 'neg(1), -1', 'neg(0), 0');
  project.commit('Never give a negative zero');
  project.git('switch', '--quiet', '--detach');
  project.git('merge', '--quiet', '--no-ff', '--no-edit', 'pull');
  const event = { GITHUB_EVENT_NAME: 'pull_request', REDPROOF_PULL_BASE: stale, REDPROOF_PULL_HEAD: head };
  const verdictFor = (base: string): string => act(base, { ...event, REDPROOF_COMMAND: 'verify' })[1];
  expect([verdictFor(''), verdictFor(stale)]).toEqual(['verdict=blind code=1', 'verdict=caught code=0']);
  expect(runs.steps.filter(({ run }) => run.includes('${{'))).toEqual([]);
});
