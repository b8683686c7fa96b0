// The table of leaks for a page: what one run can leave in the browser, and whether the next one sees it.
import { expect, test } from 'vitest';
import {
  cleanRuns,
  member,
  setting,
  summaryOf,
  testsOf,
  UNDONE,
  UNDONE_IN_VITEST,
  workersOn,
  type Leak,
} from '../runners/leaks.ts';
import { BROWSER } from './subject.ts';

const HEAD = `import { chai, expect, vi } from 'vitest'; import { locators, page, userEvent } from 'vitest/browser';
const pause = () => new Promise((done) => setTimeout(done, 30));
const passes = (check) => { try { check(); return true; } catch { return false; } };`;

/** The rows of the common table that a page has too. */
const COMMON = Object.entries({ ...UNDONE, ...UNDONE_IN_VITEST }).filter(
  ([name, [leave]]) => !/process|load\b|box(?!\/index)|doMock/.test(leave) && name !== 'prototype of a timer',
);

const listener = (target: string): Leak => [
  `${target}.addEventListener('left', (event) => event.preventDefault())`,
  `!${target}.dispatchEvent(new Event('left', { cancelable: true }))`,
];

const UNDONE_IN_PAGE: Record<string, Leak> = {
  'local storage': ["localStorage.setItem('left', '1')", "localStorage.getItem('left') === '1'"],
  'session storage': member('sessionStorage'),
  element: ["document.body.append(document.createElement('aside'))", "!!document.querySelector('aside')"],
  'element in the head': [
    "document.head.append(document.createElement('base'))",
    "!!document.querySelector('base')",
  ],
  'imported style': ["await import('../src/left.css')", "getComputedStyle(document.body).order === '7'"],
  attribute: setting('document.documentElement.lang', "'left'"),
  'member of the body': member('document.body'),
  'member of the document': member('document'),
  'member of the navigator': member('navigator'),
  'prototype of the DOM': member('HTMLElement.prototype'),
  'name of the window': setting('window.name', "'left'"),
  'handler of the window': ['window.onresize = () => {}', 'window.onresize !== null'],
  'handler of the document': ['document.onclick = () => {}', 'document.onclick !== null'],
  'listener on the window': listener('window'),
  'listener on the document': listener('document'),
  timer: ['setInterval(() => { window.ticked = 1; }, 1)', "(await pause(), 'ticked' in window)"],
  observer: [
    'new MutationObserver(() => { window.observed = 1; }).observe(document, { attributes: true, subtree: true })',
    "(document.body.id = 'a', await pause(), 'observed' in window)",
  ],
  'state of a module': member("(await import('../src/state.js')).state"),
  locator: ["locators.extend({ getByLeft: () => 'aside' })", "'getByLeft' in page"],
  mouse: [
    "document.body.style.height = '99px'; await userEvent.hover(document.body)",
    "(document.body.style.height = '99px', await pause(), document.body.matches(':hover'))",
  ],
};

const opened = "await new Promise((done) => { indexedDB.open('left').onsuccess = done; })";

/** Leaks that cannot be undone within a frame. The next new one sees nothing of them. */
const KEPT_IN_PAGE: Record<string, Leak> = {
  cookie: ["document.cookie = 'left=1'", "document.cookie.includes('left')"],
  IndexedDB: [opened, '(await indexedDB.databases()).length > 0'],
  cache: ["await caches.open('left')", "await caches.has('left')"],
  'private file': [
    "await (await navigator.storage.getDirectory()).getFileHandle('left', { create: true })",
    '!(await (await navigator.storage.getDirectory()).keys().next()).done',
  ],
  'custom element': [
    "customElements.define('x-left', class extends HTMLElement {})",
    "!!customElements.get('x-left')",
  ],
  history: ["history.pushState('left', '')", "history.state === 'left'"],
  declaration: [
    "document.head.append(Object.assign(document.createElement('script'), { text: 'let declared' }))",
    'passes(() => declared)',
  ],
  'top window': member('top'),
};

const FILES = { 'src/left.css': 'body { order: 7; }', 'src/state.js': 'export const state = {};' };

test('a run after one that left its page clean sees nothing of it', async () => {
  const body = testsOf({ ...Object.fromEntries(COMMON), ...UNDONE_IN_PAGE });
  const { run } = (await workersOn(BROWSER, body, FILES, HEAD))();
  expect(summaryOf([await run(2), await run(1), await run(2), await run(1)])).toEqual(cleanRuns(4));
});

test('a run that leaves what cannot be undone is not clean, and a new worker sees nothing of it', async () => {
  const rows = Object.entries(KEPT_IN_PAGE);
  // The value 1 looks for all the leaks. Each higher one leaves one of them.
  const body = rows.map(
    ([name, [leave, isSeen]], at) => `test('${name}', async () => {
    if (value === ${at + 2}) { ${leave}; }
    if (value === 1 || value === ${at + 2}) assert.equal(${isSeen}, value !== 1);
  });`,
  );
  const open = await workersOn(BROWSER, body.join('\n'), FILES, HEAD);
  for (const [value, [name]] of [...rows.map((row, at) => [at + 2, row] as const), [1, ['all']] as const]) {
    const { run, close } = open();
    const facts = await run(value);
    close();
    expect([name, ...summaryOf([facts]), facts.applied]).toEqual([name, [1, false, []], ['src/value.js']]);
  }
});
