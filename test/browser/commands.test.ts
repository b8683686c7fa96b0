// Browser mode under the commands, with the plain runner's answers.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { MutateAnswer } from '../../src/commands/mutate.ts';
import type { RunAnswer } from '../../src/index.ts';
import { processesOf } from '../support/daemon.ts';
import type { Files } from '../support/folder.ts';
import { createProject, type Project } from '../support/project.ts';
import { until } from '../support/shop.ts';
import { browserWith, IMPORTS, INSTALL } from './subject.ts';

const HEAD = `import { expect, inject, test, vi } from 'vitest'; import { commands, page, userEvent } from 'vitest/browser';\n`;
const BADGE = `export function badge(count) {
  document.body.innerHTML = '<button></button>';
  document.body.firstChild.textContent = count > 9 ? 'many' : 'few';
}
`;
const SHOWS = `${HEAD}import { badge } from '../src/badge.js';
test('shows many', async () => {
  badge(10);
  await userEvent.click(page.getByRole('button'));
  await expect.element(page.getByText('many'), { timeout: 500 }).toBeVisible();
});
`;

function projectWith(files: Files, config = `browser: ${browserWith()}`): Project {
  return createProject(
    { 'vitest.config.js': `${IMPORTS}\nexport default { test: { ${config} } };`, ...files },
    { runner: INSTALL },
  );
}

/** Vite makes this folder to load any config, and leaves it empty. */
function expectNoTrace(project: Project, before: Record<string, string>): Promise<void> {
  expect(project.snapshot()).toEqual(before);
  expect(readdirSync(project.env.TMPDIR ?? '').filter((name) => name.startsWith('playwright'))).toEqual([]);
  return until(() => expect(processesOf(project)).toEqual([]));
}

test('run takes a browser project beside others, with mocks and snapshots, and names what it cannot run', async () => {
  const project = projectWith(
    {
      'src/badge.js': BADGE,
      'src/real.js': 'export const real = true;',
      'global.js': "export default ({ provide }) => provide('word', 'given');",
      'page/shows.test.js': SHOWS.replace('badge(10)', 'badge(1)'),
      'page/mocks.test.js': `${HEAD}import { real } from '../src/real.js';
vi.mock('../src/real.js', () => ({ real: false }));
test('mocks', () => { expect([real, inject('word')]).toEqual([false, 'given']); });
test('writes no snapshot', () => { expect(1).toMatchSnapshot(); });`,
      'page/broken.test.js': "import '../src/missing.js';",
      'node/a.test.js': "import { test } from 'vitest'; test('in Node', () => void process.cwd());",
      'other/a.test.js': '',
    },
    `globalSetup: 'global.js', projects: [
      { test: { name: 'node', include: ['node/*'] } },
      { test: { name: 'page', include: ['page/*.js'], browser: ${browserWith()} } },
      { test: { name: 'other', include: ['other/*'], browser: ${browserWith("instances: [{ browser: 'firefox' }]")} } },
    ]`,
  );
  const before = project.snapshot();
  const { counts, failures, problems } = await project.json<RunAnswer>('run');
  expect(counts.states).toMatchObject({ passed: 2, failed: 3 });
  expect(failures.filter(({ file }) => file === 'page/shows.test.js')).toMatchObject([
    { name: ['shows many'], place: { file: 'page/shows.test.js', line: 6 } },
  ]);
  expect(problems.map(({ reason }) => reason).toSorted()).toEqual([
    expect.stringMatching(/^other\/a.test.js needs browser mode in firefox/),
    expect.stringMatching(/^page\/broken.test.js did not load: .*missing\.js/),
  ]);
  await expectNoTrace(project, before);
});

test('a failing expect.element catches a fix as an assertion', async () => {
  const project = projectWith({ 'src/badge.js': BADGE.replace('> 9', '> 10') });
  project.write({ 'src/badge.js': BADGE, 'test/badge.test.js': SHOWS });
  expect(await project.json('verify')).toMatchObject({
    verdict: 'caught',
    tests: [{ evidence: 'assertion', changed: true }],
  });
});

test('mutate and prove decide in pages, hold commands to the guard, and give no verdict on a worker', async () => {
  const defect = (id: string, old: string, text: string) => ({
    id,
    defect: 'It counts wrongly.',
    test: { file: 'test/badge.test.js', name: 'shows many' },
    mutation: { file: 'src/badge.js', old, new: text },
  });
  const project = projectWith({
    'redproof.json': { mutate: { operators: ['equality', 'string'] } },
    'a.defects.json': { defects: [defect('late', '> 9', '> 10'), defect('early', '> 9', '> 8')] },
    'src/badge.js': BADGE,
    'src/target.js': "export const target = () => 'keep' + '.tmp';\n",
    'src/echo.js': "postMessage('echo');\n",
    keep: 'precious',
    'test/badge.test.js': SHOWS,
    'test/writes.test.js': `${HEAD}import { target } from '../src/target.js';
test('writes', () => commands.writeFile(target(), 'scrap'));`,
    'test/worker.test.js': `${HEAD}test('hears', async () => {
  const worker = new Worker(new URL('../src/echo.js', import.meta.url), { type: 'module' });
  await new Promise((done) => { worker.onmessage = done; });
});`,
  });
  const before = project.snapshot();
  const { mutants } = await project.json<MutateAnswer>('mutate');
  expect(
    mutants.map(({ old, new: text, state, undecided }) => `${old} → ${text}: ${undecided ?? state}`),
  ).toEqual([
    `'<button></button>' → '': killed`,
    'count > 9 → count >= 9: survived',
    'count > 9 → count <= 9: killed',
    `'many' → '': killed`,
    `'few' → '': not-reached`,
    `'echo' → '': ran-unmutated`,
    `'keep' → '': survived`,
    `'.tmp' → '': blocked`,
  ]);
  expect(await project.json('prove')).toMatchObject({ counts: { detected: 1, survived: 1 } });
  await expectNoTrace(project, before);
});

test('code in an opened window, a frame of another origin or a service worker is an input and gets no verdict', async () => {
  const hears = (name: string, show: string): string => `${HEAD}test('hears', async () => {
  const html = '<script src=' + location.origin + '/src/${name}.js></' + 'script>';
  const heard = new Promise((done) => addEventListener('message', ({ data }) => data?.word && done(data.word)));
  ${show};
  expect(await heard).toBe('echo');
});`;
  const echo = (to: string, word = 'echo'): string =>
    `function word() { return '${word}'; }\n${to}.postMessage({ word: word() }, location.ancestorOrigins[0] ?? origin);\n`;
  const project = projectWith({
    'redproof.json': { mutate: { operators: ['string'] } },
    'src/frame.js': echo('parent'),
    'src/window.js': echo('opener'),
    'test/frame.test.js': hears(
      'frame',
      "document.body.append(Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', srcdoc: html }))",
    ),
    'src/service.js': "function word() { return 'echo'; }\n",
    'public/sw.js':
      "importScripts('/src/service.js'); onmessage = ({ ports }) => ports[0].postMessage(word());",
    'test/service.test.js': `${HEAD}test('hears', async () => {
  const { installing, waiting, active } = await navigator.serviceWorker.register('/sw.js', { scope: '/none/' });
  const { port1, port2 } = new MessageChannel();
  (installing ?? waiting ?? active).postMessage(0, [port2]);
  expect(await new Promise((done) => { port1.onmessage = ({ data }) => done(data); })).toBe('echo');
});`,
    'test/window.test.js': hears('window', 'open().document.write(html)'),
  });
  expect(await project.json('run')).toMatchObject({ exit: 0 });
  const { mutants } = await project.json<MutateAnswer>('mutate');
  expect(mutants.map(({ undecided }) => undecided)).toEqual(Array(4).fill('ran-unmutated'));
  project.write({ 'src/frame.js': echo('parent', 'other'), 'src/window.js': echo('opener', 'other') });
  expect(await project.json('run')).toMatchObject({ counts: { states: { failed: 2 } } });
});

test('a manual mock that appears makes the file that mocks its module stale', async () => {
  const project = projectWith({
    'src/real.js': 'export const real = true;',
    'a.test.js': `import { expect, test, vi } from 'vitest';
vi.mock('./src/real.js');
test('mocks', async () => { expect((await import('./src/real.js')).real).toBe(true); });`,
  });
  expect(await project.json('run')).toMatchObject({ exit: 0 });
  project.write({ 'src/__mocks__/real.js': 'export const real = false;' });
  expect(await project.json('summary')).toMatchObject({ passing: false });
});

test('a missing browser gets a clear message', async () => {
  const project = projectWith(
    { 'a.test.js': `${HEAD}test('a', () => {});` },
    `browser: ${browserWith('', '/no/chromium')}`,
  );
  expect(await project.json('run')).toMatchObject({
    exit: 1,
    problems: [{ reason: expect.stringMatching(/Chromium did not start.*playwright install chromium/) }],
  });
});
