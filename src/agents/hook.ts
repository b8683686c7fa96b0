// The Claude Code hook: reads one event, and tells the agent or the user which tests newly fail.
import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { changes } from '../commands/changes.ts';
import { contextOf, type CommonOptions } from '../commands/shared/context.ts';
import type { FailOnFinding } from '../commands/shared/fail-on.ts';
import { summary } from '../commands/status.ts';
import { wait } from '../commands/wait.ts';
import { DAEMON_FAULTS } from '../daemon/socket/methods.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import { findRoot } from '../project/root.ts';
import { failureLine } from '../report/failure-line.ts';
import { changeLine } from '../report/terminal/daemon.ts';
import { PLAIN } from '../report/terminal/style.ts';
import { counted } from '../report/words.ts';
import { Cursor } from './cursors.ts';
import { gateFindings, MEND_THE_CODE, resultFindings } from './gate.ts';

export interface HookOptions extends CommonOptions {
  gate?: boolean;
  /** With `gate`: also block on these findings of `check`. */
  failOn?: readonly FailOnFinding[];
}

export type HookOutput =
  | { hookSpecificOutput: { hookEventName: string; additionalContext: string } }
  | { systemMessage: string }
  | { decision: 'block'; reason: string };

const eventShape = v.object({
  hook_event_name: v.string(),
  session_id: v.nullish(v.string()),
  agent_id: v.nullish(v.string()),
  cwd: v.nullish(v.string()),
  stop_hook_active: v.nullish(v.boolean()),
});
type HookEvent = v.InferOutput<typeof eventShape>;

/**
 * Counted from the start of the process. It leaves a margin within the two seconds that the docs
 * promise.
 */
const DEADLINE_MS = 1_700;
const WAIT_UNTIL_MS = 1_200;
/**
 * How long `--gate` waits for its event. The limit is generous because giving up on a busy machine
 * would let the agent stop unchecked.
 */
const GATE_INPUT_MS = 10_000;
const MOST_LINES = 8;
/** The events after which the agent is told what newly fails. */
const INFORMING_EVENTS: ReadonlySet<string> = new Set([
  'PostToolUse',
  'PostToolUseFailure',
  'PostToolBatch',
  'UserPromptSubmit',
]);

/**
 * Gives the hook's reply to one event. After an error the hook says nothing, except that `--gate`
 * blocks the agent and names the error.
 */
export async function claudeCodeHook(
  input: Promise<string>,
  { failOn = [], ...options }: HookOptions,
): Promise<HookOutput | undefined> {
  const overdue = sleep(msUntil(DEADLINE_MS), undefined, { ref: false });
  try {
    const event = v.parse(
      v.pipe(v.string(), v.parseJson(), eventShape),
      await Promise.race([input, options.gate ? sleep(GATE_INPUT_MS, undefined, { ref: false }) : overdue]),
    );
    const projectOptions = { ...options, cwd: projectFolder(event) ?? options.cwd };
    if (INFORMING_EVENTS.has(event.hook_event_name))
      return await Promise.race([inform(event, projectOptions), overdue]);
    if (event.hook_event_name !== 'Stop') return undefined;
    if (!options.gate || event.stop_hook_active) return await Promise.race([atStop(projectOptions), overdue]);
    const findings = await gateFindings(projectOptions, failOn);
    return findings.length > 0
      ? { decision: 'block', reason: ['Redproof: this work is not done.', ...findings].join('\n') }
      : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Prefers the folder that the session started in, because the agent may have changed its working
 * folder since.
 */
function projectFolder({ cwd }: HookEvent): string | undefined {
  const started = process.env['CLAUDE_PROJECT_DIR'];
  try {
    if (started) return findRoot(started);
  } catch {
    // The session started outside any project.
  }
  return cwd ?? undefined;
}

async function inform(event: HookEvent, options: CommonOptions): Promise<HookOutput | undefined> {
  const cursor = new Cursor(
    contextOf(options).stateDir,
    event.session_id ?? undefined,
    event.agent_id ?? undefined,
  );
  const since = cursor.read();
  const say = (lines: string[]): HookOutput => ({
    hookSpecificOutput: { hookEventName: event.hook_event_name, additionalContext: lines.join('\n') },
  });
  // Wait briefly, because the tests of a small edit often finish before the hook's deadline.
  await wait({ ...options, signal: AbortSignal.timeout(msUntil(WAIT_UNTIL_MS)) }).catch(() => undefined);
  const answer = await orRefusal(changes({ ...options, since, partial: true }));
  if (answer instanceof Refusal) {
    if (since === undefined || (answer.code !== 'no-daemon' && !DAEMON_FAULTS.has(answer.code)))
      return undefined;
    cursor.forget();
    return say([`Redproof no longer reports on the tests. ${answer.message} ${answer.next}`]);
  }
  // A late answer is never printed, so keep the old cursor and let the next event report these
  // changes.
  if (msUntil(DEADLINE_MS) === 0) return undefined;
  cursor.write(answer.cursor);

  const { failed, recovered } = answer.counts;
  if (failed + recovered === 0) return undefined;
  const shown = answer.changes
    .filter(({ kind }) => kind === 'failed' || kind === 'recovered')
    .slice(0, MOST_LINES);
  const fresh = since !== undefined && answer.reset === null;
  const parts = [
    failed > 0 && `${counted(failed, 'test')} ${fresh ? 'newly ' : ''}failed`,
    recovered > 0 && `${counted(recovered, 'test')} recovered`,
  ];
  return say([
    `Redproof: ${parts.filter(Boolean).join(', ')}.${answer.determined ? '' : ' More results are to come.'}`,
    ...shown.map((change) =>
      change.kind === 'failed'
        ? `✗ failed ${failureLine({ ...change, message: change.message ?? '' })}`
        : changeLine(change, PLAIN),
    ),
    ...(failed + recovered > shown.length
      ? [`… ${failed + recovered - shown.length} more; \`redproof summary\` lists the failures.`]
      : []),
    ...(failed > 0 ? [`Next: ${MEND_THE_CODE}`] : []),
  ]);
}

async function atStop(options: CommonOptions): Promise<HookOutput | undefined> {
  const results = await summary(options);
  const findings = results.daemon ? resultFindings(results) : [];
  return findings.length > 0 ? { systemMessage: `Redproof: ${findings.join('\n')}` } : undefined;
}

function msUntil(untilMs: number): number {
  return Math.max(0, Math.round(untilMs - performance.now()));
}
