import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contextOf, type CommonOptions } from '../../src/commands/shared/context.ts';
import { inScope, type DefectFilter } from '../../src/defects/scope.ts';
import { loadDefinitions } from '../../src/definitions/load.ts';
import { definition, edit, SHOP } from '../support/definitions.ts';
import { createProject, type Project } from '../support/project.ts';

const WEB = definition('web', {
  test: { file: 'web/a.test.js', name: 'a' },
  mutation: edit('1', '2', 'web/a.js'),
});

function shop(): Project {
  const files = {
    ...SHOP,
    'web/package.json': { scripts: { test: 'vitest' } },
    'web/a.js': '1',
    'web/a.test.js': '',
    'all.defects.json': { defects: [definition('fee'), WEB] },
    'broken.defects.json': '{',
  };
  return createProject(files, { runner: null });
}

/** The ids in scope, after checking that the broken file is among them. */
async function ids(project: Project, options: DefectFilter & CommonOptions): Promise<string[]> {
  const context = contextOf({ cwd: project.root, ...options });
  const entries = await inScope(loadDefinitions(context.root, context.settings), context, options);
  expect(entries.at(-1)?.id).toBe('broken.defects.json');
  return entries.slice(0, -1).map(({ id }) => id);
}

test('paths, ids and the workspace each narrow, and a broken file shows in every scope', async () => {
  const project = shop();
  expect(await ids(project, { paths: ['all.defects.json'] })).toEqual(['fee', 'web']);
  expect(await ids(project, { paths: ['.\\src\\fee.js'] })).toEqual(['fee']);
  expect(await ids(project, { paths: ['test/'] })).toEqual(['fee']);
  expect(await ids(project, { paths: ['.'], cwd: join(project.root, 'web') })).toEqual(['web']);
  expect(await ids(project, { ids: ['web'] })).toEqual(['web']);
  expect(await ids(project, { ids: ['web'], paths: ['src'] })).toEqual([]);
  expect(await ids(project, { workspace: './web/' })).toEqual(['web']);
  expect(await ids(project, { workspace: '.' })).toEqual(['fee']);
});

test('what names nothing is refused, not an empty success', async () => {
  const project = shop();
  await expect(ids(project, { ids: ['fee', 'wbe'] })).rejects.toMatchObject({
    code: 'unknown-id',
    next: 'Did you mean "web"?',
  });
  await expect(ids(project, { paths: ['src', 'src/fee'] })).rejects.toMatchObject({ code: 'unknown-path' });
  await expect(ids(project, { workspace: 'src' })).rejects.toMatchObject({ code: 'unknown-workspace' });
  await expect(ids(project, { against: '--all' })).rejects.toMatchObject({ code: 'unknown-ref' });
});

test('against keeps to what this branch touched, committed or not', async () => {
  const project = shop();
  project.git('branch', 'work');
  project.commit('Move main on', { 'web/a.js': '1;' });
  project.git('switch', 'work');
  const touched = (): Promise<string[]> => ids(project, { against: 'main' });
  expect(await touched()).toEqual([]);

  project.write({
    'all.defects.json': JSON.stringify({ defects: [definition('fee', { defect: 'Other words' }), WEB] }),
  });
  expect(await touched()).toEqual(['fee']);

  project.git('restore', '.');
  project.write({ 'web/a.test.js': ';', 'added.defects.json': { defects: [definition('new')] } });
  expect(await touched()).toEqual(['new', 'web']);

  project.commit('Edit the fee', { 'src/fee.js': `${SHOP['src/fee.js']};` });
  expect(await touched()).toEqual(['new', 'fee', 'web']);
});
