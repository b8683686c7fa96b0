import type { Command } from 'commander';
import { init, type Offer } from '../../commands/init.ts';
import { INTEGRATIONS, type IntegrationName } from '../../commands/shared/integrations.ts';
import { initText, offerLines } from '../../report/terminal/setup.ts';
import { styleFor } from '../../report/terminal/style.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { confirm } from '../confirm.ts';

export function define(command: Command): void {
  command
    .option('--hook', 'add the Claude Code hook to .claude/settings.json')
    .option('--gate', 'add the hook, and have it block the agent from stopping while tests fail')
    .option('--mcp', 'add the MCP server to .mcp.json')
    .option('--workflow', 'add a GitHub workflow')
    .option('--agents', 'add a paragraph to AGENTS.md, and to CLAUDE.md if there is one')
    .option('--scripts', 'add each test script that is not followed to redproof.json')
    .option('--yes', 'the same as --hook --mcp --workflow --agents');
}

export async function run(command: Command, { options, failOn }: SharedOptions): Promise<Reply> {
  const flags = command.opts<Partial<Record<IntegrationName | 'gate' | 'scripts' | 'yes', true>>>();
  const chosen: Offer['name'][] = INTEGRATIONS.filter(
    (name) => flags.yes ?? flags[name] ?? (name === 'hook' && flags.gate),
  );
  if (flags.scripts) chosen.push('scripts');
  const asks = chosen.length === 0 && process.stdin.isTTY;
  const ask = (offer: Offer): Promise<boolean> =>
    confirm(offerLines(offer, styleFor(process.stderr)).join('\n'), 'Write this?', options.signal);
  const document = await init({ ...options, gate: flags.gate, failOn, write: asks ? ask : chosen });
  return { document, text: (style) => initText(document, style, asks), gates: false };
}
