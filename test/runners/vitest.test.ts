import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { ProveAnswer, RunAnswer } from '../../src/index.ts';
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
});
