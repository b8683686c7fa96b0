// The text of each integration that `init` can write, and how it is merged into an existing file.
import { posix } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { parseJson } from '../../project/json/file.ts';
import { isObject } from '../../project/json/shape.ts';
import { Mistake, startOf } from '../../project/json/mistake.ts';
import { lineEndingOf } from '../../project/lines.ts';
import type { FailOnFinding } from './fail-on.ts';
import { workflowOf, type CheckoutLayout } from './workflow.ts';

export const INTEGRATIONS = ['hook', 'mcp', 'workflow', 'agents'] as const;
export type IntegrationName = (typeof INTEGRATIONS)[number];

export interface Circumstances {
  /** Redproof is among the project's own packages. */
  installed: boolean;
  hasClaudeFile: boolean;
  gate: boolean;
  /** The findings on which the gate blocks and the workflow fails. */
  failOn: readonly FailOnFinding[];
  checkout: CheckoutLayout;
}

interface Integration {
  /** Root-relative. */
  filesIn(circumstances: Circumstances): string[];
  /**
   * Returns the file's text with the integration added. Throws a `Mistake` if the existing text has
   * the wrong shape.
   */
  merged(text: string, file: string, circumstances: Circumstances): string;
}

/** sh, cmd and PowerShell each spell a variable in their own way, so Node reads it. The next word stands for the script. */
const LOAD_FROM_PROJECT =
  "require(require.resolve('redproof/bin', { paths: [process.env.CLAUDE_PROJECT_DIR] }))";

const [OPEN, CLOSE] = ['<!-- redproof -->', '<!-- /redproof -->'];
const PARAGRAPH = `${OPEN}
## Tests

Ask Redproof instead of running the test runner: \`npx redproof run\` runs only what an edit could affect, and \`npx redproof wait\` does the same through the daemon. Before you finish, run \`npx redproof check\` and act on its first line. It names changed lines that no test executes, mutants that the tests miss, and tests that were weakened or cannot fail. Never remove an assertion to make a test pass.
${CLOSE}`;

export const BY_NAME: Record<IntegrationName, Integration> = {
  hook: {
    filesIn: () => ['.claude/settings.json'],
    merged(text, file, { installed, gate, failOn }) {
      const command = `${installed ? `node -e "${LOAD_FROM_PROJECT}" ` : ''}redproof hook claude-code`;
      const gating = `${command} --gate${failOn.length > 0 ? ` --fail-on ${failOn.join(',')}` : ''}`;
      const afterTools = {
        matcher: 'Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell',
        hooks: [{ type: 'command', command }],
      };
      const events = {
        PostToolUse: afterTools,
        PostToolUseFailure: afterTools,
        UserPromptSubmit: { hooks: [{ type: 'command', command }] },
        Stop: {
          hooks: [gate ? { type: 'command', command: gating, timeout: 240 } : { type: 'command', command }],
        },
      };
      return Object.entries(events).reduce((now, [event, entry]) => {
        const entries = memberOf(now, file, 'hooks', event) ?? [];
        if (!Array.isArray(entries))
          throw new Mistake(
            startOf(file),
            `\`hooks.${event}\` is not a list.`,
            'Correct it, and run this again.',
          );
        const at = entries.findIndex((other) => JSON.stringify(other).includes('redproof hook claude-code'));
        const needsGate = gate && event === 'Stop' && !JSON.stringify(entries).includes('claude-code --gate');
        const isOurs = JSON.stringify(entries[at]) === JSON.stringify(events.UserPromptSubmit);
        if (at !== -1 && !needsGate) return now;
        return withValue(now, ['hooks', event, isOurs ? at : entries.length], entry);
      }, text);
    },
  },
  mcp: {
    filesIn: () => ['.mcp.json'],
    merged(text, file, { installed }) {
      // On Windows, `npx` and a global `redproof` are scripts that only cmd can start.
      const global = process.platform === 'win32' ? ['cmd', '/c'] : [];
      const start = installed ? ['node', '-e', "require('redproof/bin')"] : global;
      const [command, ...args] = [...start, 'redproof', 'mcp', '--brief'];
      return memberOf(text, file, 'mcpServers', 'redproof')
        ? text
        : withValue(text, ['mcpServers', 'redproof'], { command, args });
    },
  },
  workflow: {
    // GitHub reads workflows only at the top of the repository.
    filesIn({ checkout: { folder, top } }) {
      const name = folder === '.' ? 'redproof' : `redproof-${folder.replaceAll(/[^\w.]+/g, '-')}`;
      return [posix.join(top, `.github/workflows/${name}.yml`)];
    },
    merged: (text, _file, { checkout, failOn }) => text || workflowOf(checkout, failOn),
  },
  agents: {
    filesIn: ({ hasClaudeFile }) => (hasClaudeFile ? ['AGENTS.md', 'CLAUDE.md'] : ['AGENTS.md']),
    merged(text) {
      const ending = lineEndingOf(text);
      if (text.includes(OPEN)) return text;
      return (
        (text === '' ? '' : text + ending.repeat(text.endsWith('\n') ? 1 : 2)) +
        `${PARAGRAPH}\n`.replaceAll('\n', ending)
      );
    },
  },
};

function memberOf(text: string, file: string, section: string, name: string): unknown {
  const data = parseJson(file, text)?.data ?? {};
  const members = isObject(data) ? (data[section] ?? {}) : undefined;
  if (!isObject(members))
    throw new Mistake(
      startOf(file),
      `The file, and \`${section}\` in it, must be objects.`,
      'Correct it, and run this again.',
    );
  return members[name];
}

export function withValue(given: string, path: (string | number)[], value: unknown): string {
  const text = given.trim() === '' ? '{}\n' : given;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = {
    insertSpaces: !indent.includes('\t'),
    tabSize: indent.length,
    eol: lineEndingOf(text),
  };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}
