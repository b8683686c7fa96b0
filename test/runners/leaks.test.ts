import { describe, expect, test } from 'vitest';
import type { Files } from '../support/folder.ts';
import { RECENT_SUBJECTS, SUBJECTS } from '../support/subjects.ts';
import {
  cleanRuns,
  failures,
  isVitest,
  KEPT,
  KEPT_IN_VITEST,
  REQUIRING,
  summaryOf,
  testsOf,
  UNDONE,
  UNDONE_IN_VITEST,
  workersOn,
} from './leaks.ts';

const DEFINING = { 'vitest.config.js': 'export default { define: { __VIEW_SETTINGS__: { a: 1 } } };' };

describe.each(SUBJECTS.filter(({ runner }) => runner === 'vitest' || runner === 'jest'))(
  '$title',
  (subject) => {
    const isRecent = subject.usable && RECENT_SUBJECTS.includes(subject);

    const workerFor = (body: string, files?: Files) => workersOn(subject, body, files);

    test.skipIf(!subject.usable)(
      'a run after one that left its process clean sees nothing of it',
      async () => {
        const body = testsOf({ ...UNDONE, ...(isVitest(subject) && UNDONE_IN_VITEST) });
        const { run } = (await workerFor(body, isVitest(subject) ? DEFINING : {}))();
        const runs = [await run(2), await run(1), await run(2), await run(1)];
        expect(summaryOf(runs)).toEqual(cleanRuns(4));
      },
    );

    test.runIf(isRecent)('the everyday tools of a test leave its process clean', async () => {
      const tools = isVitest(subject) ? 'vi' : 'jest';
      const { run } = (
        await workerFor(`${tools}.mock('../src/mocked.js', () => ({ mocked: 1 }));
      test('uses', async () => {
        ${tools}.useFakeTimers(); ${tools}.advanceTimersByTime(5); ${tools}.useRealTimers();
        ${tools}.spyOn(console, 'warn'); console.warn(${tools}.fn(() => performance.now())());
        expect((await import('../src/mocked.js')).mocked).toMatchInlineSnapshot('1');
        expect(new URL('file:///a').href).toEqual(expect.stringContaining(load('node:path').posix.sep));
        await load('node:fs/promises').readFile('package.json');
        await expect(new Response(structuredClone('a')).text()).resolves.toBe('a');
        process.binding('util').isDate(process.umask());
        load('node:crypto').createHash('sha256').update(Buffer.from(process.cwd())).digest();
      });
      test('fails', () => { expect({ value }).toEqual({ value: 1 }); });`)
      )();
      const runs = [await run(2), await run(1)];
      expect(summaryOf(runs)).toEqual([
        [1, true, [expect.stringMatching(/^fails/)]],
        [2, true, []],
      ]);
    });

    // Each row takes a process, so the rows run on one version of each runner.
    test.runIf(isRecent)(
      'a run that leaves what cannot be undone does not call its process clean',
      async () => {
        // Jest shares the code that finds the others.
        const rows = Object.entries(
          isVitest(subject)
            ? { ...KEPT, ...KEPT_IN_VITEST }
            : { channel: KEPT['channel'], umask: KEPT['umask'] },
        );
        const cases = rows.map(([, leave], at) => `if (value === ${at + 2}) { ${leave}; }`);
        const open = await workerFor(`test('leaves', async () => { ${cases.join('\n')} });`);
        const seen: Record<string, unknown> = {};
        for (const [at, [name]] of rows.entries()) {
          const { run, close } = open();
          const leaving = await run(at + 2);
          seen[name] = [leaving.leftClean, failures(leaving)];
          if (name === 'channel') expect(await run(1)).toMatchObject({ runInProcess: 2, leftClean: false });
          close();
        }
        expect(seen).toEqual(Object.fromEntries(rows.map(([name]) => [name, [false, []]])));
      },
    );

    test.runIf(subject.usable && isVitest(subject))(
      'a renewed ES module acts as under Node’s own loader',
      async () => {
        const open = await workerFor(
          `import * as shapes from 'shapes';
      test('loads', async () => {
        shapes.count();
        assert.deepEqual(
          [shapes.counted, shapes.late, shapes.cycle(), shapes.data, shapes.named, Object.keys(shapes.common).includes('hidden')],
          [1, 'awaited', 'cycle', { a: 1 }, 'named', false],
        );
        assert.match(shapes.meta.join(), /^file:.*shapes.index.js,.*shapes.index.js,file:.*cycle.js$/);
        await assert.rejects(shapes.missing(), { code: 'ERR_MODULE_NOT_FOUND' });
        assert.deepEqual([process.execArgv.includes('--experimental-vm-modules'), 'SourceTextModule' in load('node:vm')], [false, false]);
      });`,
          {
            'node_modules/shapes/package.json': { name: 'shapes', type: 'module', exports: './index.js' },
            'node_modules/shapes/index.js': `export { cycle } from './cycle.js';
          export { default as data } from './data.json' with { type: 'json' };
          export { named } from './common.cjs';
          export * as common from './common.cjs';
          export let counted = 0;
          export const count = () => counted++, word = 'cycle', late = await Promise.resolve('awaited');
          export const meta = [import.meta.url, import.meta.filename, import.meta.resolve('./cycle.js')];
          export const missing = () => import('./missing.js');`,
            'node_modules/shapes/cycle.js': "import { word } from 'shapes'; export const cycle = () => word;",
            'node_modules/shapes/data.json': { a: 1 },
            'node_modules/shapes/common.cjs':
              "exports.named = 'named'; Object.assign(exports, { hidden: 1 });",
          },
        );
        const { run } = open();
        expect(summaryOf([await run(1), await run(1), await run(1)])).toEqual(cleanRuns(3));
      },
    );

    test.runIf(isRecent && isVitest(subject))(
      'a run of renewed packages that uses a kept module gives no result',
      async () => {
        const open = await workerFor(
          `test('loads', () => { load('box'); if (value === 2) load('../src/late.js'); });`,
        );
        const { run } = open();
        const runs = [await run(1), await run(2), await run(1)];
        expect(runs.map(({ abandoned, leftClean }) => [abandoned, leftClean])).toEqual([
          [undefined, true],
          [true, undefined],
          [undefined, true],
        ]);
      },
    );

    const inDom = (body: string, files?: Files, environment = 'jsdom') =>
      workerFor(`// @vitest-${'environment'} ${environment}\n${body}`, files);

    // Only one install has happy-dom.
    const environments = subject.install === 'vitest4' ? ['jsdom', 'happy-dom'] : ['jsdom'];
    test.runIf(subject.usable && isVitest(subject)).each(environments)(
      'each run gets a new window of %s',
      async (environment) => {
        const open = await inDom(
          `test('leaves', () => {
      const owners = [Element.prototype, CSSStyleDeclaration.prototype, Object.getPrototypeOf(document.body.classList), document, navigator, localStorage];
      assert.deepEqual(
        [document.body.innerHTML, document.cookie, history.length, innerWidth, customElements.get('x-a')],
        ['', '', 1, 1024, undefined],
      );
      assert.deepEqual(owners.filter((owner) => owner.leftOver), []);
      for (const owner of owners) owner.leftOver = 1;
      document.body.innerHTML = document.cookie = 'left=1';
      history.pushState(null, '', '/left');
      window.innerWidth = 77;
      customElements.define('x-a', class extends HTMLElement {});
    });`,
          {},
          environment,
        );
        const { run } = open();
        expect(summaryOf([await run(1), await run(1), await run(1)])).toEqual(cleanRuns(3));
      },
    );

    // Only that install has React.
    describe.runIf(subject.install === 'vitest4')('React with Testing Library', () => {
      const renders = (more: string) =>
        inDom(
          `import { createElement, useState } from 'react';
      import { fireEvent, render, screen } from '@testing-library/react';
      function Counter() {
        const [count, setCount] = useState(0);
        return createElement('button', { onClick: () => setCount(count + value) }, count);
      }
      test.each([1, 2])('counts %i', async () => {
        ${more};
        render(createElement(Counter));
        fireEvent.click(screen.getByRole('button'));
        await screen.findByText('1', {}, { timeout: 100 });
      });`,
          { 'vitest.config.js': 'export default { test: { globals: true } };' },
        );

      test('is loaded afresh for each run', async () => {
        const { run } = (await renders(''))();
        const runs = [await run(1), await run(2), await run(1), await run(1)];
        expect(runs.map((one) => [one.runInProcess, one.leftClean, failures(one).length])).toEqual([
          [1, true, 0],
          [2, true, 2],
          [3, true, 0],
          [4, true, 0],
        ]);
      });

      test('stays clean beside a package that Vitest itself exports', async () => {
        const { run } = (await renders("(await import('expect-type')).expectTypeOf(1).toBeNumber()"))();
        expect(summaryOf([await run(1), await run(1)])).toEqual(cleanRuns(2));
      });

      test('is kept, and never clean, beside a package that jsdom uses too', async () => {
        const { run } = (await renders("load('tough-cookie')"))();
        expect(summaryOf([await run(1), await run(1)])).toEqual([
          [1, false, []],
          [2, false, []],
        ]);
      });
    });
  },
);

// Under an older Node, such a test file gets a new process for each run.
describe.each(RECENT_SUBJECTS.filter(({ runner }) => runner === 'vitest' || runner === 'mocha'))(
  '$title',
  (subject) => {
    test.runIf(subject.usable && Number.parseInt(process.versions.node) >= 24)(
      'an ES module that a test requires is renewed, or else the run gives no result',
      async () => {
        const open = await workersOn(subject, REQUIRING.body, REQUIRING.files);
        const { run } = open();
        expect(summaryOf([await run(1), await run(1), await run(1)])).toEqual(cleanRuns(3));
        for (const value of [2, 3, 4, 5]) {
          const other = open();
          expect([failures(await other.run(value)), (await other.run(value)).abandoned]).toEqual([[], true]);
        }
      },
    );
  },
);
