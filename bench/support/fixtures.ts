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
