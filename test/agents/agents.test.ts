import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import type { BriefPage } from '../../src/agents/brief-pages.ts';
import { processesOf, settled, startDaemon } from '../support/daemon.ts';
import { IS_WINDOWS } from '../support/platform.ts';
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
  await told(
    project,
    edit,
    /"hookEventName":"PostToolUse","additionalContext":".*failed.*adds.*expected 3, actual -1; at test.*Next: /,
  );
  expect(await hook(project, edit)).toBe('');
  await told(project, { hook_event_name: 'PostToolUseFailure', agent_id: 'helper' }, /adds/);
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

test('with --fail-on the gate holds an agent that removed an assertion', async () => {
  const project = shopOf();
  const stop = { hook_event_name: 'Stop' };
  replace(project, ADD, 'assert.equal(add(1, 2), 3)', 'add(1, 2)');
  expect(await hook(project, stop, '--gate', '--fail-on', 'lost-kill')).toMatch(
    /"block".*lost-kill \w+: src\/add\.js.*Next: Put back/,
  );
  expect(await hook(project, stop, '--gate', '--fail-on', 'unexecuted')).toBe('');
});

async function connect(project: Project, ...flags: string[]): Promise<Client> {
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...(process.env as Record<string, string>), ...project.env };
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, 'mcp', ...flags],
      cwd: project.root,
      env,
    }),
  );
  onTestFinished(() => client.close());
  return client;
}

test('an agent works through brief tools alone: edit, run, find a survivor, kill it and accept it', async () => {
  const unused = Array.from({ length: 80 }, (_, at) => `export const größe${at} = (n) => n + ${at};`).join(
    '\n',
  );
  const project = shopOf(NODE_TEST, { 'src/unused.js': unused });
  const client = await connect(project, '--brief');
  const bytesOf = (answer: unknown): number => Buffer.byteLength(JSON.stringify(answer));
  expect(bytesOf(await client.listTools())).toBeLessThan(6_000);
  const call = async (
    name: string,
    input: Record<string, unknown> = {},
  ): Promise<BriefPage['structuredContent']> => {
    const answer = await client.callTool({ name, arguments: input });
    expect(bytesOf(answer)).toBeLessThan(8_000);
    expect(JSON.stringify(answer)).not.toMatch(/redproof \w|"isError":true/);
    return answer.structuredContent as BriefPage['structuredContent'];
  };

  replace(project, 'src/add.js', 'a + b', 'a > 9 ? 0 : a - b');
  expect((await call('run')).findings).toMatchObject([
    { kind: 'failed', text: expect.stringMatching(/adds.*expected 3, actual -1; at test\/add\.test\.js:4/) },
  ]);
  replace(project, 'src/add.js', 'a - b', 'a + b');
  const checked = await call('check');
  const ids = checked.findings.filter(({ text }) => text.includes('→ a >= 9')).map(({ id }) => id);
  expect([ids.length, checked.next]).toEqual([1, expect.stringContaining('the tool `mutate` with `ids`')]);
  expect((await call('why', { path: 'src/add.js:2' })).findings).toMatchObject([{ text: `${ADD} › adds` }]);
  replace(project, ADD, '3);', '3); assert.equal(add(9, 1), 10);');
  expect(await call('mutate', { ids })).toMatchObject({
    counts: { killed: 1 },
    findings: [{ kind: 'killed' }],
  });
  await call('accept', { ids });
  await call('try', { defects: [MINUS], save: true });
  expect(await call('prove')).toMatchObject({ counts: { detected: 2 }, findings: [] });

  const paged = new Set<unknown>();
  for (let left = 1; left > 0;) {
    const page = await call('mutate', { paths: ['src/unused.js'], offset: paged.size });
    for (const { id } of page.findings) paged.add(id);
    ({ left } = page);
  }
  expect(paged.size).toBe(160);
});

test('the MCP server answers within its schemas, reports progress, and ends a call that is cancelled', async () => {
  const project = shopOf(NODE_TEST, { 'a.defects.json': { defects: [MINUS] } });
  const client = await connect(project);
  const { tools } = await client.listTools();
  expect(tools.filter(({ outputSchema }) => outputSchema).map(({ name }) => name)).toEqual([
    'check',
    'status',
    'wait',
    'prove',
    'verify',
    'mutate',
    'run',
    'why',
    'defects',
    'accept',
    'try',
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
  // The server itself goes on.
  await until(() => expect(processesOf(project)).toHaveLength(process.platform === 'linux' ? 1 : 0));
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
    mcpServers: {
      redproof: IS_WINDOWS
        ? { command: 'cmd', args: ['/c', 'redproof', 'mcp', '--brief'] }
        : { command: 'redproof', args: ['mcp', '--brief'] },
    },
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

test('init in a folder of a repository writes the workflow at its top, and the paragraph to CLAUDE.md too', async () => {
  const project = shopOf(NODE_TEST, {
    'pnpm-lock.yaml': '',
    'web/redproof.json': {},
    'web/CLAUDE.md': '# Mine\n',
  });
  await project.start(['init', '--workflow', '--agents', '--fail-on', 'lost-kill'], 'web').ended;
  expect(project.read('web/CLAUDE.md')).toBe(`# Mine\n\n${project.read('web/AGENTS.md')}`);
  expect(project.read('.github/workflows/redproof-web.yml')).toMatch(
    /persist-credentials: false[^]*- run: pnpm install --frozen-lockfile\n +- uses: actions\/cache[^]*path: web\/\.redproof[^]*fail-on: red,lost-kill\n +working-directory: web\n/,
  );
});
