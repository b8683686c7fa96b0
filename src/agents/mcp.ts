// The MCP server: offers commands to coding agents as tools over stdio.
import { once } from 'node:events';
import { fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import manifest from '../../package.json' with { type: 'json' };
import { check } from '../commands/check.ts';
import type { CommonOptions } from '../commands/shared/context.ts';
import { mutate } from '../commands/mutate.ts';
import { prove } from '../commands/prove.ts';
import { ANSWERS, type Schema } from '../commands/shared/schemas.ts';
import { status } from '../commands/status.ts';
import { verify } from '../commands/verify.ts';
import { wait } from '../commands/wait.ts';
import { refusalOf } from '../model/refusal.ts';
import { checkText } from '../report/terminal/check.ts';
import { defectsText } from '../report/terminal/defects.ts';
import { mutantsText } from '../report/terminal/mutants.ts';
import { refusalText } from '../report/terminal/refusal.ts';
import { resultsText } from '../report/terminal/results.ts';
import { PLAIN, type Style } from '../report/terminal/style.ts';
import { verifyText } from '../report/terminal/verify.ts';

interface Tool {
  description: string;
  input: Record<string, Schema>;
  call(options: CommonOptions): Promise<{ document: object; text: string }>;
}

function tool<Document extends object>(
  description: string,
  input: Tool['input'],
  command: (options: CommonOptions) => Promise<Document>,
  text: (document: Document, style: Style) => string,
): Tool {
  const call: Tool['call'] = async (options) => {
    const document = await command(options);
    return { document, text: text(document, PLAIN) };
  };
  return { description, input, call };
}

const paths = {
  type: 'array',
  items: { type: 'string' },
  description: 'Files or folders, relative to the root. By default, all.',
};
const against = {
  type: 'string',
  description: 'Consider only what differs from the merge base with this ref.',
};
const budget = { type: 'number', minimum: 0, description: 'Seconds to spend on mutants.' };
const endless = {
  enum: ['wait', 'skip'],
  description: 'Whether to wait for a mutant that seems endless. By default, only without a budget.',
};

const TOOLS = {
  check: tool(
    'Checks the present change: runs the affected tests, proves named defects, runs new tests on the code before the change, and mutates the changed lines. Call it before you finish.',
    { against, budget },
    check,
    checkText,
  ),
  status: tool(
    'The stored test results, and whether they are still true of the files on disk. It runs nothing.',
    { paths },
    (options) => status({ paths: [], ...options }),
    resultsText,
  ),
  wait: tool(
    'Waits until the daemon has current results for these files, and lists the failures. Call it after an edit instead of running the tests.',
    {
      paths,
      limit: { type: 'integer', minimum: 0, maximum: 3_600, description: 'Seconds; 100 by default.' },
    },
    wait,
    resultsText,
  ),
  prove: tool(
    'Proves that the test of each named defect fails with that defect.',
    { paths, ids: { type: 'array', items: { type: 'string' } }, against },
    prove,
    defectsText,
  ),
  verify: tool(
    'Runs the tests of a fix on the code before it, to see whether they would have caught the bug.',
    {
      commit: { type: 'string', description: 'By default, the uncommitted work.' },
      against,
      hunks: { type: 'boolean', description: 'Also undo each hunk alone.' },
    },
    verify,
    verifyText,
  ),
  mutate: tool(
    'Generates mutants of the source, and lists those that no test notices, each with what the tests lack.',
    { paths, against, budget, endless },
    mutate,
    mutantsText,
  ),
} satisfies Partial<Record<keyof typeof ANSWERS, Tool>>;

/** Serves the tools over stdio until the client leaves or the signal aborts. */
export async function serveMcp(shared: CommonOptions): Promise<void> {
  const ending = new AbortController();
  const calls = new Set<Promise<unknown>>();
  const served = serveStdio(() => serverOf({ ...shared, signal: ending.signal }, calls));
  await once(process.stdin, 'end', { signal: shared.signal }).catch(() => undefined);
  ending.abort();
  await Promise.allSettled([served.close(), ...calls]);
}

function serverOf(shared: CommonOptions & { signal: AbortSignal }, calls: Set<Promise<unknown>>): McpServer {
  const server = new McpServer({ name: 'redproof', version: manifest.version });
  for (const [name, served] of Object.entries(TOOLS)) {
    const config = {
      description: served.description,
      inputSchema: fromJsonSchema<object>({
        type: 'object',
        properties: served.input,
        additionalProperties: false,
      }),
      outputSchema: fromJsonSchema(ANSWERS[name as keyof typeof TOOLS]),
      annotations: {
        readOnlyHint: name === 'status' || name === 'wait',
        destructiveHint: false,
        openWorldHint: false,
      },
    };
    server.registerTool(name, config, async (input, { mcpReq }) => {
      const progressToken = mcpReq._meta?.progressToken;
      let steps = 0;
      // MCP requires progress to increase, but each stage of a command counts from zero. So count
      // the notifications instead.
      const onProgress: CommonOptions['onProgress'] = ({ activity, done, total }) => {
        if (progressToken === undefined) return;
        const params = { progressToken, progress: ++steps, message: `${activity}: ${done}/${total}` };
        mcpReq.notify({ method: 'notifications/progress', params }).catch(() => undefined);
      };
      const call = served.call({
        ...shared,
        ...input,
        signal: AbortSignal.any([shared.signal, mcpReq.signal]),
        onProgress,
      });
      calls.add(call);
      try {
        const { document, text } = await call;
        return {
          content: [{ type: 'text', text }],
          structuredContent: JSON.parse(JSON.stringify(document)) as Record<string, unknown>,
        };
      } catch (error) {
        const { message: reason, next } = refusalOf(error);
        return { content: [{ type: 'text', text: refusalText({ reason, next }, PLAIN) }], isError: true };
      } finally {
        calls.delete(call);
      }
    });
  }
  return server;
}
