import { describe, expect, test } from 'vitest';
import type { RunAnswer } from '../../src/index.ts';
import { settled, startDaemon } from '../support/daemon.ts';
import { ADD, executed, NEG, shopOf, witnessed } from '../support/shop.ts';
import { RECENT_SUBJECTS, subjectOf } from '../support/subjects.ts';
import { RATE, replay } from './corpus.ts';

describe.each(RECENT_SUBJECTS)('$title', (subject) => {
  test.skipIf(!subject.usable)('run misses no failure and reruns nothing needlessly', () =>
    replay(subject, subject.title.length, async (project) => () => project.json<RunAnswer>('run')),
  );
});

test('so does the daemon, whose sessions outlive the edits', () =>
  replay(subjectOf('vitest4'), 11, async (project) => {
    await startDaemon(project);
    return () => settled(project);
  }));

test('a test that keeps changing its own input is tried three times, and from then on once', async () => {
  const body = `test('counts', () => { fs.writeFileSync('count.txt', fs.readFileSync('count.txt', 'utf8') + '.'); });`;
  const project = shopOf(undefined, { 'count.txt': '', ...witnessed(RATE, body) });
  for (const times of [3, 1]) {
    expect(await project.json('run', RATE)).toMatchObject({ exit: 1, passing: false });
    expect(executed(project)).toHaveLength(times);
  }
});

test('test files that see the temporary folders of each other become current', async () => {
  // Each holds its folder until it has seen the other's, or has waited long enough to be alone.
  const body = (own: string, other: string): string => `test('works in a folder', async () => {
    fs.mkdirSync('${own}');
    for (let tries = 0; tries < 40 && !fs.existsSync('${other}'); tries++) await new Promise((done) => setTimeout(done, 10));
    fs.readdirSync('.');
    await new Promise((done) => setTimeout(done, 50));
    fs.rmdirSync('${own}');
  });`;
  const project = shopOf(undefined, { ...witnessed(ADD, body('a', 'b')), ...witnessed(NEG, body('b', 'a')) });
  expect(await project.json('run', '--jobs', '2')).toMatchObject({ exit: 0, passing: true });
});

test.each(['mocha12', 'bun1'])(
  'the daemon misses no failure under %s, and reruns nothing needlessly',
  (title) =>
    replay(subjectOf(title), 11, async (project) => {
      await startDaemon(project);
      return () => settled(project);
    }),
);
