// What release 0.1.0 gave its users. The files beside this one were written by it, and are never regenerated.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSync } from 'oxc-parser';
import { expect, test } from 'vitest';
import * as api from '../../src/index.ts';
import { mutantsOf } from '../../src/mutants/generate.ts';
import { readStore } from '../../src/store/access.ts';
import { openDatabase } from '../../src/store/sqlite.ts';
import { createProject, type Project } from '../support/project.ts';
import { RELEASED_PROJECT } from './project.ts';

const textOf = (file: string): string =>
  readFileSync(join(import.meta.dirname, file), 'utf8').replaceAll('\r\n', '\n');

const VALUES =
  `Refusal accept audit changes check comment defects doctor init merge mutate prove report run start
  status stop summary verify wait watch why`.split(/\s+/);
const TYPES = `AcceptAnswer AcceptOptions AuditAnswer AuditOptions AuditedCommit ChangesAnswer ChangesOptions
  CheckAnswer CheckOptions CommentAnswer CommentOptions CommonOptions DefectResult DefectState DefectsAnswer
  DefectsOptions DoctorAnswer FailedTest FileStanding Freshness Gap InitAnswer InitOptions MergeAnswer
  MergeOptions MutantResult MutantState MutateAnswer MutateOptions Place Problem Progress ProveAnswer
  ProveOptions ReportAnswer RunAnswer RunOptions StartAnswer StartOptions StatusAnswer StatusOptions StopAnswer
  SummaryAnswer SummaryOptions TestChange TestState VerifiedTest VerifyAnswer VerifyOptions WaitAnswer
  WaitOptions Warning WhyAnswer WhyOptions`.split(/\s+/);

test('each released mutant id names the same mutant', () => {
  const released = textOf('mutant-ids.txt').trimEnd().split('\n');
  const mutants = mutantsOf('src/all.js', textOf('operators.txt'), []);
  const present = (Array.isArray(mutants) ? mutants : []).map(
    ({ id, line, column, operator, text }) => `${id} ${line}:${column} ${operator} ${text}`,
  );
  expect(new Set(released.map((row) => row.split(' ')[2])).size).toBe(17);
  expect(released.filter((row) => !present.includes(row))).toEqual([]);
});

test('the package exports each released function and type', () => {
  const { staticExports } = parseSync('index.ts', textOf('../../src/index.ts')).module;
  const names = staticExports.flatMap(({ entries }) => entries.map(({ exportName }) => exportName.name));
  expect(VALUES.filter((name) => typeof Reflect.get(api, name) !== 'function')).toEqual([]);
  expect(TYPES.filter((name) => !names.includes(name))).toEqual([]);
});

function projectWithReleasedStore(): Project {
  const project = createProject(RELEASED_PROJECT, { runner: null });
  mkdirSync(join(project.root, '.redproof'));
  const database = openDatabase(join(project.root, '.redproof/store.db'));
  database.exec(textOf('store.sql'));
  database.close();
  return project;
}

test('each entry of a released store can be read, with all its inputs', async () => {
  const { root } = projectWithReleasedStore();
  const released = {
    listings: 1,
    results: 1,
    rosters: 1,
    evidence: 1,
    reach: 1,
    encounters: 6,
    audit: 1,
  };
  const { signal } = new AbortController();
  const place = { root, stateDir: join(root, '.redproof'), signal, onProgress: () => {} };
  const readable = await readStore(place, async (store) =>
    Object.keys(released).map((shelf) => {
      const entries = [...store.shelf(shelf).all().values()];
      return [shelf, entries.filter(({ data, record }) => data && !record.doubt).length];
    }),
  );
  expect(Object.fromEntries(readable)).toEqual(released);
});

test('the commands answer from a released store and list of equivalents, and write to that store', async () => {
  const project = projectWithReleasedStore();
  const equivalent = {
    id: 'bad79870b3c1',
    file: 'src/fee.js',
    old: '2 + 3',
    new: '2 - 3',
    reason: 'Any fee',
  };
  project.write({ 'redproof.equivalent.json': { equivalent: [equivalent] } });
  expect(await project.json('summary')).toMatchObject({
    counts: { states: { passed: 2 }, freshness: { unknown: 0 } },
    warnings: [],
  });
  expect(await project.json('defects')).toMatchObject({
    defects: [{ id: 'boundary', state: 'detected', failure: { place: { line: 4 } } }],
    gaps: [{ file: 'test/fee.test.js', tests: 1 }],
  });
  expect(await project.json('mutate')).toMatchObject({
    counts: { killed: 5, ignored: 1, survived: 0, error: 0 },
    warnings: [],
  });
});
