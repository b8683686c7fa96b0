import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { processesOf, settled, startDaemon } from '../support/daemon.ts';
import { CLI, type Project } from '../support/project.ts';
import { ADD, HOLD, MINUS, replace, shopOf, signalled, until, witnessed } from '../support/shop.ts';
import { NODE_TEST } from '../support/subjects.ts';

async function hook(project: Project, event: object | string, ...flags: string[]): Promise<string> {
  const { child, ended } = project.start(['hook', 'claude-code', ...flags]);
  child.stdin.end(
    typeof event === 'string' ? event : JSON.stringify({ session_id: 's', cwd: project.root, ...event }),
  );
  const { exit, stdout } = await ended;
  expect(exit).toBe(0);
  return stdout;
}

/** On a busy machine the hook may run out of time, and then says the same at its next call. */
const told = (project: Project, event: object, words: RegExp): Promise<void> =>
  until(async () => expect(await hook(project, event)).toMatch(words));

test('the hook tells each agent once what fails and recovers, and once that the daemon is lost', async () => {
  const project = shopOf();
  const edit = { hook_event_name: 'PostToolUse' };
  expect([await hook(project, edit), await hook(project, '{ broken')]).toEqual(['', '']);
  await startDaemon(project);
  replace(project, 'src/add.js', 'a + b', 'a - b');
  await settled(project);
  await told(project, edit, /"hookEventName":"PostToolUse","additionalContext":".*failed.*adds/);
  expect(await hook(project, edit)).toBe('');
  await told(project, { hook_event_name: 'PostToolBatch', agent_id: 'helper' }, /adds/);
  await told(project, { hook_event_name: 'Stop' }, /^\{"systemMessage":"Redproof: 1 test fails/);
  replace(project, 'src/add.js', 'a - b', 'b + a');
  await settled(project);
  await told(project, { hook_event_name: 'UserPromptSubmit' }, /recovered.*adds/);
  await project.run('stop');
  await told(project, edit, /no longer reports/);
  expect(await hook(project, edit)).toBe('');
});

test('the gate blocks for a failing test and for a survivor, and never twice in a row', async () => {
  const project = shopOf(NODE_TEST, { 'a.defects.json': { defects: [MINUS] } });
  const stop = { hook_event_name: 'Stop' };
  await startDaemon(project);
  expect(await hook(project, stop, '--gate')).toBe('');
  replace(project, ADD, 'assert.equal(add(1, 2), 3)', 'assert.ok(add(1, 2))');
  expect(JSON.parse(await hook(project, stop, '--gate'))).toEqual({
    decision: 'block',
    reason: expect.stringContaining('minus is survived'),
  });
  replace(project, 'src/neg.js', '-a', 'a');
  expect(await hook(project, stop, '--gate')).toMatch(/"decision":"block".*negates/);
  expect(await hook(project, { ...stop, stop_hook_active: true }, '--gate')).not.toContain('block');
});

test('the gate agrees with a run that npm started, follows the session’s folder, and blocks when it cannot tell', async () => {
  const project = shopOf(NODE_TEST, {
    'package.json': { type: 'module', scripts: { test: 'node --test', fresh: `node "${CLI}" run` } },
    ...witnessed(ADD, `test('lists', () => { assert.ok(Object.entries(process.env).length > 0); });`),
  });
  const throughNpm = `require('node:child_process').execSync('npm run fresh')`;
  expect(await project.node(['--eval', throughNpm, '--input-type=commonjs']).ended).toMatchObject({
    exit: 0,
  });
  project.env.CLAUDE_PROJECT_DIR = project.root;
  const stop = { hook_event_name: 'Stop', cwd: project.env.TMPDIR };
  expect(await hook(project, stop, '--gate')).toBe('');
  project.env.SHOP_MODE = 'other';
  expect(await hook(project, stop, '--gate')).toMatch(/"block".*1 test file has no current result/);
  project.write({ 'redproof.json': '{ "inputs": 2,, }' });
  expect(await hook(project, stop, '--gate')).toMatch(/"block".*not known whether.*redproof\.json:1:/);
  expect(await hook(project, { ...stop, stop_hook_active: true }, '--gate')).toBe('');
});

test('the MCP server answers within its schemas, reports progress, and ends a call that is cancelled', async () => {
  const project = shopOf(NODE_TEST, { 'a.defects.json': { defects: [MINUS] } });
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...(process.env as Record<string, string>), ...project.env };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: project.root, env }),
  );
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  expect(tools.filter(({ outputSchema }) => outputSchema).map(({ name }) => name)).toEqual([
    'check',
    'status',
    'wait',
    'prove',
    'verify',
    'mutate',
  ]);

  const messages: unknown[] = [];
  const proved = await client.callTool(
    { name: 'prove', arguments: {} },
    { onprogress: ({ message }) => void messages.push(message) },
  );
  expect([proved.structuredContent, messages[0]]).toMatchObject([{ verified: true }, 'Proving defects: 0/1']);
  expect(await client.callTool({ name: 'status', arguments: {} })).toMatchObject({
    structuredContent: { passing: false },
  });
  expect(await client.callTool({ name: 'wait', arguments: {} })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('redproof start') }],
  });

  project.write(witnessed(ADD, `test('adds', async () => { ${HOLD} });`));
  const cancel = new AbortController();
  const checking = client.callTool({ name: 'check', arguments: {} }, { signal: cancel.signal });
  await signalled(project, 'began');
  cancel.abort();
  await expect(checking).rejects.toThrow(/abort/i);
  await until(() => expect(processesOf(project)).toHaveLength(1));
});

test('init shows what it would write, merges into what is there, and is safe to repeat', async () => {
  const settings =
    '{\r\n  // mine\r\n  "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }] }\r\n}\r\n';
  const project = shopOf(NODE_TEST, { '.claude/settings.json': settings, 'AGENTS.md': '# Mine' });
  const before = project.snapshot();
  expect((await project.run('init')).stdout).toContain('redproof hook claude-code');
  expect(project.snapshot()).toEqual(before);

  await project.run('init', '--yes', '--gate');
  expect(project.read('.claude/settings.json')).toMatch(/\/\/ mine\r\n[^]*say done[^]*claude-code --gate/);
  expect(project.read('AGENTS.md')).toMatch(/^# Mine\n\n<!-- redproof -->/);
  expect(JSON.parse(project.read('.mcp.json'))).toEqual({
    mcpServers: { redproof: { command: 'redproof', args: ['mcp'] } },
  });
  const written = project.snapshot();
  expect(await project.json('init', '--yes', '--gate')).toMatchObject({
    integrations: Array<object>(4).fill({ state: 'present' }),
  });
  expect(project.snapshot()).toEqual(written);

  project.write({ '.mcp.json': '{ "mcpServers": ', 'AGENTS.md': null });
  expect(await project.json('init', '--yes')).toMatchObject({
    exit: 3,
    reason: expect.stringMatching(/^\.mcp\.json:1:/),
  });
  expect(project.snapshot()).not.toHaveProperty(['AGENTS.md']);
});
