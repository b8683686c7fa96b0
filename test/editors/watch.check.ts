// The keys of `watch`, typed into pipes that claim to be a terminal.
import { expect, test } from 'vitest';
import { ownSockets } from '../support/daemon.ts';
import { CLI, createProject } from '../support/project.ts';

const AS_TERMINAL = `data:text/javascript,
  Object.assign(process.stdin, { isTTY: true, setRawMode: () => process.stdin });
  process.stderr.isTTY = true;`;

const OUTDATED = `import { expect, test } from 'vitest';
test('snapshot', () => expect(2).toMatchInlineSnapshot('1'));
`;

test('`u` leaves the snapshots of the failures that the filter hides', async () => {
  const project = createProject({ 'apple.test.js': OUTDATED, 'pear.test.js': OUTDATED });
  ownSockets(project);
  const { child, ended } = project.node(['--import', AS_TERMINAL, CLI, 'watch', '--trust']);
  let drawn = '';
  child.stderr.on('data', (text) => (drawn += text));
  const sees = (text: RegExp) => expect.poll(() => drawn, { timeout: 60_000 }).toMatch(text);

  await sees(/2 tests failed/);
  child.stdin.write('/apple\ru');
  await sees(/Updating snapshots[^]*✓[^\n]*apple/);
  child.stdin.end('q');
  await ended;
  expect(project.git('diff', '--name-only')).toBe('apple.test.js');
});
