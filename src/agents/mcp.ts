// The MCP server: offers commands to coding agents as tools over stdio.
import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { fromJsonSchema, McpServer, type CallToolResult } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import manifest from '../../package.json' with { type: 'json' };
import type { CommonOptions } from '../commands/shared/context.ts';
import { refusalOf } from '../model/refusal.ts';
import type { Brief } from '../report/brief.ts';
import { refusalText } from '../report/terminal/refusal.ts';
import { PLAIN } from '../report/terminal/style.ts';
import { clipped, pageOf } from './brief-pages.ts';
import { namingTools, TOOLS, type Tool } from './tools.ts';

export interface McpOptions extends CommonOptions {
  /** Answer with a page of findings instead of the command's whole document. */
  brief?: boolean;
}

type Input = Record<string, unknown> & { offset?: number };

const MOST_REFUSAL_BYTES = 3_000;

/** Serves the tools over stdio until the client leaves or the signal aborts. */
export async function serveMcp(shared: McpOptions): Promise<void> {
  const ending = new AbortController();
  const calls = new Set<Promise<unknown>>();
  const served = serveStdio(() => serverOf({ ...shared, signal: ending.signal }, calls));
  await once(process.stdin, 'end', { signal: shared.signal }).catch(() => undefined);
  ending.abort();
  await Promise.allSettled([served.close(), ...calls]);
}

function serverOf(
  { brief, ...shared }: McpOptions & { signal: AbortSignal },
  calls: Set<Promise<unknown>>,
): McpServer {
  const server = new McpServer({ name: 'redproof', version: manifest.version });
  for (const [name, tool] of Object.entries(TOOLS)) {
    const answerTo = brief ? briefAnswers(name, tool) : wholeAnswers(tool);
    const config = {
      description: tool.description,
      inputSchema: fromJsonSchema<Input>({
        type: 'object',
        properties: { ...tool.input, ...(brief && { offset: { type: 'integer', minimum: 0 } }) },
        required: tool.required,
        additionalProperties: false,
      }),
      outputSchema: brief ? undefined : fromJsonSchema(tool.output),
      annotations: { readOnlyHint: tool.onlyReads ?? false, destructiveHint: false, openWorldHint: false },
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
      const call = answerTo(input, {
        ...shared,
        signal: AbortSignal.any([shared.signal, mcpReq.signal]),
        onProgress,
      });
      calls.add(call);
      try {
        return await call;
      } catch (error) {
        const { message, next } = refusalOf(error);
        const reason = brief ? clipped(message, MOST_REFUSAL_BYTES) : message;
        return {
          content: [{ type: 'text', text: namingTools(refusalText({ reason, next }, PLAIN)) }],
          isError: true,
        };
      } finally {
        calls.delete(call);
      }
    });
  }
  return server;
}

type AnswerTo = (input: Input, options: CommonOptions) => Promise<CallToolResult>;

function wholeAnswers(tool: Tool): AnswerTo {
  return async (input, options) => {
    const answered = await tool.call({ ...options, ...input });
    return {
      content: [{ type: 'text', text: namingTools(answered.text()) }],
      structuredContent: JSON.parse(JSON.stringify(answered.document)) as Record<string, unknown>,
    };
  };
}

/** A later page comes from the tool's last answer if that had the same input, so that paging repeats no work. */
function briefAnswers(name: string, tool: Tool): AnswerTo {
  let last: { input: object; brief: Brief } | undefined;
  return async ({ offset = 0, ...input }, options) => {
    if (!last || offset === 0 || !isDeepStrictEqual(input, last.input))
      last = { input, brief: (await tool.call({ ...options, ...input })).brief() };
    return pageOf(name, last.brief, offset);
  };
}
