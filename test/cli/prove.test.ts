import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { definition, edit, SHOP } from '../support/definitions.ts';
import { posixTest } from '../support/platform.ts';
import { createProject, type Project } from '../support/project.ts';

const DEFECTS = {
  defects: [
    definition('boundary'),
    definition('dearer', { defect: 'The fee is 6', mutation: edit('5', '6') }),
  ],
};

test('a survivor gates and gets a diff and a next step', async () => {
  const { exit, stdout } = await createProject({ ...SHOP, 'a.defects.json': DEFECTS }).run('prove');
  expect(exit).toBe(1);
  expect(stdout).toMatch(/^1 of 2 named defects detected; 1 survived\.\n/);
  expect(stdout).toContain('  src/fee.js:3:10\n  - 3 │   return 5;\n  + 3 │   return 6;\n');
  expect(stdout).toMatch(/^✗ 1 survived: .*\n\nNext: Tighten/m);
});

test('a filtered run says so, and an empty scope is no failure', async () => {
  const project = createProject({ ...SHOP, 'a.defects.json': DEFECTS });
  expect(await project.json('prove', '--ids', 'boundary')).toMatchObject({
    exit: 0,
    verified: true,
    filtered: true,
    filter: { ids: ['boundary'], outOfScope: 1 },
  });
  expect(await project.run('prove', '--against', 'main')).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining('Filtered by --against main, which leaves out 2 named defects.'),
  });
});

/** A project whose test says that it has started, and then waits. */
function waiting(): Project {
  return createProject({
    ...SHOP,
    'a.defects.json': DEFECTS,
    'test/fee.test.js': `import { writeFileSync } from 'node:fs';
import { test } from 'vitest';
test('charges', () => new Promise(() => writeFileSync(process.env.SCRATCH + '/started', '')), 100_000);`,
  });
}

posixTest.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
] as const)('%s gives one document and no verdict', async (signal, code) => {
  const project = waiting();
  const { child, ended } = project.start(['prove', '--json']);
  await vi.waitUntil(() => existsSync(join(project.scratch, 'started')), { timeout: 120_000 });
  child.kill(signal);
  const { exit, stdout } = await ended;
  expect([exit, JSON.parse(stdout)]).toEqual([
    code,
    expect.objectContaining({ ok: false, code: 'interrupted' }),
  ]);
});

test('the API gives the CLI’s document, and rejects with a Refusal or the signal’s reason', async () => {
  const project = waiting();
  const api = new URL('../../dist/index.js', import.meta.url).href;
  project.write({
    'api.js': `import { existsSync } from 'node:fs';
import { defects, prove, Refusal } from '${api}';
const controller = new AbortController();
setInterval(() => existsSync(process.env.SCRATCH + '/started') && controller.abort('enough'), 20).unref();
console.log(JSON.stringify([
  { ...(await defects()), exit: 0 },
  await prove({ ids: ['nobody'] }).catch((error) => error instanceof Refusal && error.code),
  await prove({ signal: controller.signal }).catch((error) => error),
]));`,
  });
  const { stdout } = await project.node(['api.js']).ended;
  expect(JSON.parse(stdout)).toEqual([await project.json('defects'), 'unknown-id', 'enough']);
});
