// Generated projects for `mutate` whose tests are like those of real ones: React, packages and endless loops.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Files } from '../../test/support/folder.ts';
import { createProject, type Project } from '../../test/support/project.ts';
import { range } from './figures.ts';

/** Has each run of a test file append its process and its memory to a log. */
const HEAD = `import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
appendFileSync(process.env.SCRATCH + '/runs', process.pid + ' ' + process.memoryUsage.rss() + '\\n');`;

export interface LoggedRun {
  process: number;
  megabytes: number;
}

export function loggedRuns({ scratch }: Project): LoggedRun[] {
  const lines = readFileSync(join(scratch, 'runs'), 'utf8').trim().split('\n');
  return lines.map((line) => {
    const [process = 0, bytes = 0] = line.split(' ').map(Number);
    return { process, megabytes: bytes / 1e6 };
  });
}

function projectOf(
  modules: number,
  source: (module: number) => string,
  tests: (module: number) => string,
  more: Files = {},
): Project {
  const files = range(modules).flatMap((module): [string, string][] => [
    [`src/m${module}.js`, source(module)],
    [
      `test/m${module}.test.js`,
      `${HEAD}\nimport * as subject from '../src/m${module}.js';\n${tests(module)}`,
    ],
  ]);
  return createProject({ ...Object.fromEntries(files), ...more });
}

/** Counters that are rendered in jsdom with Testing Library. */
export function reactProject(modules: number): Project {
  return projectOf(
    modules,
    (module) => `import { createElement, useState } from 'react';
export function Counter({ most }) {
  const [count, setCount] = useState(${module});
  const isFull = count >= most;
  return createElement(
    'button',
    { disabled: isFull, onClick: () => setCount(count + 1) },
    isFull ? 'Full' : 'Count ' + count,
  );
}`,
    (module) => `import { createElement } from 'react';
import { fireEvent, render, screen } from '@testing-library/react';
test('counts until it is full', () => {
  render(createElement(subject.Counter, { most: ${module + 2} }));
  fireEvent.click(screen.getByText('Count ${module}'));
  fireEvent.click(screen.getByText('Count ${module + 1}'));
  expect(screen.getByRole('button').textContent).toBe('Full');
});`,
    { 'vitest.config.js': "export default { test: { environment: 'jsdom', globals: true } };" },
  );
}

/** A component of 40 lines for `reactProject`, with its tests. */
export const CART_FEATURE: Files = {
  'src/cart.js': `import { createElement, useState } from 'react';

export function totalOf(lines, voucher) {
  const sum = lines.reduce((cents, line) => cents + line.cents * line.count, 0);
  const discount = voucher === 'TEN' && sum >= 1000 ? Math.round(sum / 10) : 0;
  const shipping = sum === 0 || sum > 5000 ? 0 : 500;
  return sum - discount + shipping;
}

function Line({ line, onCount }) {
  return createElement(
    'li',
    null,
    line.name + ' x' + line.count,
    createElement('button', { onClick: () => onCount(line.count + 1) }, 'More ' + line.name),
    createElement('button', { onClick: () => onCount(line.count - 1) }, 'Fewer ' + line.name),
  );
}

export function Cart({ initial }) {
  const [lines, setLines] = useState(initial);
  const [voucher, setVoucher] = useState('');
  function change(name, count) {
    const changed = lines.map((line) => (line.name === name ? { ...line, count } : line));
    setLines(changed.filter((line) => line.count > 0));
  }
  if (lines.length === 0) {
    return createElement('p', null, 'Your cart is empty');
  }
  const items = lines.map((line) =>
    createElement(Line, { key: line.name, line, onCount: (count) => change(line.name, count) }),
  );
  return createElement(
    'section',
    null,
    createElement('ul', null, items),
    createElement('input', { value: voucher, onChange: (event) => setVoucher(event.target.value.toUpperCase()) }),
    createElement('output', null, (totalOf(lines, voucher) / 100).toFixed(2)),
  );
}`,
  'test/cart.test.js': `${HEAD}
import { createElement } from 'react';
import { fireEvent, render, screen } from '@testing-library/react';
import { Cart } from '../src/cart.js';
const show = () => render(createElement(Cart, { initial: [{ name: 'tea', cents: 1200, count: 1 }] }));
const total = () => screen.getByRole('status').textContent;
test('adds shipping', () => { show(); expect(total()).toBe('17.00'); });
test('counts up', () => { show(); fireEvent.click(screen.getByText('More tea')); expect(total()).toBe('29.00'); });
test('empties', () => { show(); fireEvent.click(screen.getByText('Fewer tea')); expect(screen.queryByText('Your cart is empty')).not.toBeNull(); });
test('takes a voucher', () => {
  show();
  fireEvent.change(screen.getByRole('textbox'), { target: { value: 'ten' } });
  expect(total()).toBe('15.80');
});`,
};

/** Functions that use one package of ES modules and one of CommonJS. */
export function packageProject(modules: number): Project {
  return projectOf(
    modules,
    (module) => `import { parseFragment } from 'parse5';
import { Cookie } from 'tough-cookie';
export function isAllowed(markup, header) {
  const tags = parseFragment(markup).childNodes.length + ${module};
  return tags > ${module} && Cookie.parse(header).key === 'consent';
}`,
    () => `test('needs a tag and consent', () => {
  const answers = [['<p>', 'consent=1'], ['', 'consent=1'], ['<p>', 'other=1']].map((given) => subject.isAllowed(...given));
  expect(answers).toEqual([true, false, false]);
});`,
  );
}

/** Loops, a good part of whose mutants never end. */
export function loopProject(modules: number): Project {
  return projectOf(
    modules,
    (module) => `export function digitsOf(number) {
  let digits = ${module};
  while (number >= 1) {
    number = Math.floor(number / 10);
    digits++;
  }
  return digits;
}`,
    (module) => `test('counts digits', () => { expect(subject.digitsOf(100)).toBe(${module + 3}); });`,
  );
}
