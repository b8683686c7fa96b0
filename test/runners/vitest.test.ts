import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { ProveAnswer, RunAnswer } from '../../src/index.ts';
import type { Files } from '../support/folder.ts';
import { usable, VITESTS } from '../support/installs.ts';
import { createProject } from '../support/project.ts';

describe.each(VITESTS)('%s', (runner) => {
  test.skipIf(!usable(runner))('tears down each environment and worker fixture that it sets up', async () => {
    const project = createProject({}, { runner });
    const log = join(project.scratch, 'log');
    const head = `import { appendFileSync } from 'node:fs';
      const say = (mark) => appendFileSync(${JSON.stringify(log)}, mark);`;
    const environment = (teardown: string): string => `${head}
      const setup = () => { say('<'); return { teardown() { ${teardown}; } }; };
      export default { name: 'own', transformMode: 'ssr', viteEnvironment: 'ssr', setup };`;
    const mutation = { file: 'src/rate.js', old: '1', new: '2' };
    project.write({
      'vitest.config.js': "export default { test: { environment: './environment.js' } };",
      'environment.js': environment("say('>')"),
      'src/rate.js': 'export const rate = 1;',
      'test/a.test.js': `${head}
        import { expect, test } from 'vitest';
        import { rate } from '../src/rate.js';
        const lease = async ({}, use) => { say('('); await use(1); say(')'); };
        test.extend({ held: [lease, { scope: 'worker' }] })('holds', ({ held }) => { expect(rate).toBe(held); });`,
      'a.defects.json': {
        defects: [{ id: 'a', defect: 'a', test: { file: 'test/a.test.js', name: 'holds' }, mutation }],
      },
    });
    expect(await project.json<ProveAnswer>('prove')).toMatchObject({ verified: true });
    expect(readFileSync(log, 'utf8')).toMatch(/^(?:<\(\)>){3,}$/);

    project.write({ 'environment.js': environment("throw new Error('still held')") });
    const { passing, problems } = await project.json<RunAnswer>('run');
    expect([passing, problems]).toEqual([
      false,
      [expect.objectContaining({ reason: expect.stringContaining('still held') })],
    ]);
  });

  test.skipIf(!usable(runner))('never runs files together that the config keeps apart', async () => {
    // Each file holds one lock for a while. A file that finds it taken fails.
    const locking = `import { mkdirSync, rmdirSync } from 'node:fs';
      import { test } from 'vitest';
      test('alone', async () => {
        mkdirSync(process.env.SCRATCH + '/lock');
        await new Promise((done) => setTimeout(done, 500));
        rmdirSync(process.env.SCRATCH + '/lock');
      }, 60_000);`;
    const projects = [
      { name: 'first', include: ['first.test.js'] },
      { name: 'later', include: ['later.test.js'], sequence: { groupOrder: 1 } },
      { name: 'serial', include: ['serial-*.test.js'], fileParallelism: false },
    ].map((options) => ({ test: options }));
    const files = ['first', 'later', 'serial-a', 'serial-b'].map((name) => [`${name}.test.js`, locking]);
    const config = `export default ${JSON.stringify({ test: { projects } })};`;
    const project = createProject({ 'vitest.config.js': config, ...Object.fromEntries(files) }, { runner });
    expect(await project.json<RunAnswer>('run', '--jobs', '4')).toMatchObject({
      passing: true,
      counts: { states: { passed: 4 } },
    });
  });

  test.skipIf(!usable(runner))('passes neither a file without tests nor an error of the config', async () => {
    const config = (options: string): Files => ({
      'vitest.config.js': `export default { test: { ${options} } };`,
    });
    const project = createProject(
      {
        ...config("onConsoleLog(text) { if (text.includes('secret')) throw new Error('no logs'); }"),
        'test/empty.test.js': '',
        'test/loud.test.js': "import { test } from 'vitest'; test('logs', () => { console.log('secret'); });",
        'set-up.js': "export default () => { setTimeout(() => { throw new Error('stray'); }); };",
      },
      { runner },
    );
    const reasons = async (): Promise<string[]> =>
      (await project.json<RunAnswer>('run')).problems.map(({ reason }) => reason);
    expect(await reasons()).toEqual([
      expect.stringMatching(/empty.*No test suite/),
      expect.stringMatching(/loud.*no logs/),
    ]);
    project.write(config("passWithNoTests: true, globalSetup: './set-up.js'"));
    expect(await reasons()).toEqual([expect.stringMatching(/global set-up: stray/)]);
  });
});
