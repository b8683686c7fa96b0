import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { RunAnswer, SummaryAnswer } from '../../src/index.ts';
import { MOST_EARLIER } from '../../src/store/earlier-entries.ts';
import { migrate, MIGRATIONS, versionOf } from '../../src/store/schema.ts';
import { openDatabase } from '../../src/store/sqlite.ts';
import { startNode } from '../support/child.ts';
import { linkTo } from '../support/folder.ts';
import { posixTest } from '../support/platform.ts';
import { CLI, type Project } from '../support/project.ts';
import { ADD, executed, HOLD, NEG, replace, shopOf, signalled, until, witnessed } from '../support/shop.ts';
import { NODE_TEST } from '../support/subjects.ts';

const SLOW = 'test/slow.test.js';
const storeOf = ({ root }: Project): string => join(root, '.redproof/store.db');

function execute(project: Project, sql: string): void {
  const database = openDatabase(storeOf(project));
  database.exec(sql);
  database.close();
}

/** The rows of each table that an edit adds to. The store's size in bytes moves by whole pages, up and down. */
function rowCounts(project: Project): unknown[] {
  const database = openDatabase(storeOf(project));
  const counts = ['inputs', 'input_groups', 'entries', 'earlier_entries', 'fingerprints'].map((table) =>
    database.prepare(`SELECT count(*) AS ${table} FROM ${table}`).get(),
  );
  database.close();
  return counts;
}

/** Asks SQLite, because the file's size leaves out the pages that are still in the write-ahead log. */
function bytesStored(project: Project): number {
  const database = openDatabase(storeOf(project));
  const { bytes } = database
    .prepare('SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size')
    .get() as { bytes: number };
  database.close();
  return bytes;
}

test('a kill loses only the run in progress, and its lock dies with it', async () => {
  const project = shopOf(NODE_TEST, witnessed(SLOW, `test('slow', async () => { ${HOLD} });`));
  const { child, ended } = project.start(['run', '--jobs', '3']);
  await signalled(project, 'began');
  await until(async () =>
    expect(await project.json('summary')).toMatchObject({ counts: { freshness: { current: 2 } } }),
  );
  child.kill('SIGKILL');
  await ended;
  executed(project);
  writeFileSync(join(project.scratch, 'go'), '');
  expect(await project.json('run')).toMatchObject({ passing: true });
  expect(executed(project)).toEqual([SLOW]);
});

test('two commands at once run no file twice', async () => {
  const project = shopOf();
  const answers = await Promise.all([project.json<RunAnswer>('run'), project.json<RunAnswer>('run')]);
  expect(answers.map(({ passing }) => passing)).toEqual([true, true]);
  expect(executed(project)).toEqual([ADD, NEG]);
});

test('a damaged record reads unknown, a damaged store is rebuilt, and a newer one is left untouched', async () => {
  const project = shopOf();
  await project.run('run');
  execute(project, `UPDATE entries SET body = replace(body, 'passed', 'failed') WHERE key LIKE '%add.test%'`);
  expect(await project.json('summary')).toMatchObject({
    failures: [],
    counts: { freshness: { current: 1, unknown: 1 } },
  });

  writeFileSync(storeOf(project), 'not a database'.repeat(500));
  expect(await project.json('summary')).toMatchObject({
    passing: false,
    warnings: [{ kind: 'damaged-store' }],
  });
  expect(await project.json('run')).toMatchObject({
    passing: true,
    executed: 2,
    warnings: [{ kind: 'damaged-store' }],
  });

  execute(project, `PRAGMA user_version = ${MIGRATIONS.length + 1}`);
  const bytes = readFileSync(storeOf(project));
  expect(await project.json('run')).toMatchObject({ exit: 3, code: 'newer-store' });
  expect(readFileSync(storeOf(project)).equals(bytes)).toBe(true);
});

posixTest('a disk without room is named, and costs no stored result', async () => {
  const project = shopOf();
  await project.run('run');
  replace(project, 'src/add.js', 'a + b', 'a - b');
  // With a limit on the size of files, a write fails as it does on a full disk.
  const limited = `trap '' XFSZ; ulimit -f 1; exec "${process.execPath}" "${CLI}" run --json`;
  const script = `process.exit(require('child_process').spawnSync('sh', ['-c', ${JSON.stringify(limited)}], { stdio: 'inherit' }).status)`;
  const { exit, stdout } = await startNode(['--input-type=commonjs', '-e', script], project.root, project.env)
    .ended;
  expect([exit, JSON.parse(stdout)]).toMatchObject([
    3,
    { code: expect.stringMatching(/^(?:disk-full|store-unusable)$/) },
  ]);
  expect((await project.json<SummaryAnswer>('summary')).counts.freshness).toEqual({
    current: 1,
    stale: 1,
    unknown: 0,
  });
});

test('the store stops growing once it holds as many earlier trees as it keeps', async () => {
  const project = shopOf(NODE_TEST, { 'src/loop': linkTo('src/loop') });
  const sourceSize = 50_000;
  const counts = [];
  const sizes = [];
  for (let edit = 0; edit < MOST_EARLIER.ofOneKey + 3; edit++) {
    project.write({
      'src/add.js': `export function add(a, b) {\n  return a + b + 0 * ${edit};\n}\n// `.padEnd(
        sourceSize,
        `${edit} `,
      ),
    });
    expect(await project.run('run')).toMatchObject({ exit: 0 });
    counts.push(rowCounts(project));
    sizes.push(bytesStored(project));
  }
  expect(counts.at(-1)).toEqual(counts.at(-2));
  expect(counts[1]).not.toEqual(counts[0]);
  // All the earlier trees together take less room than one copy of the edited file.
  expect(sizes.at(-1)! - sizes[0]!).toBeLessThan(sourceSize);
});

test('a link loop is no false current', async () => {
  const project = shopOf(NODE_TEST, { 'src/loop': linkTo('src/loop') });
  expect(await project.json('run')).toMatchObject({ passing: true });
  rmSync(join(project.root, 'src/neg.js'));
  project.write({ 'src/neg.js': linkTo('src/neg.js') });
  expect(await project.json('summary')).toMatchObject({
    passing: false,
    counts: { freshness: { current: 0 } },
  });
});

test('a migration keeps what is stored, and one that fails leaves the store as it was', () => {
  const database = openDatabase(':memory:');
  migrate(database);
  database.exec(`INSERT INTO stamps VALUES ('a.js', 's', 'd')`);
  const added = [...MIGRATIONS, 'ALTER TABLE stamps ADD COLUMN note TEXT'];
  expect(() => migrate(database, [...added, 'nonsense'])).toThrow(/syntax/);
  expect(versionOf(database)).toBe(MIGRATIONS.length);
  migrate(database, added);
  expect(database.prepare('SELECT file, note FROM stamps').all()).toEqual([{ file: 'a.js', note: null }]);
});
