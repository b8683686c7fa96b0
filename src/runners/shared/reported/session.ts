// Runs a runner version that is too old for its adapter, through the runner's own command and JSON report.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Ending, RunFacts } from '../../../model/facts.ts';
import { Refusal } from '../../../model/refusal.ts';
import { runToEnd, type Ended } from '../../../process/run-to-end.ts';
import { scratchFolder } from '../../../process/scratch.ts';
import { withPreload } from '../../../runtime/trace/preload-option.ts';
import { ChildLog } from '../child-log.ts';
import { Collector } from '../collector.ts';
import type { RunRequest, Session, SessionOptions } from '../../contract.ts';
import { launchEnvironment } from '../environment.ts';
import { GuardFiles } from '../guard-files.ts';
import { inputRecord } from '../input-record.ts';
import { collectedFiles } from '../listing.ts';
import { eventsOfReport } from './facts.ts';

/** How to call an old runner. Arguments are Node's. */
export interface OldRunner {
  /** Gives the absolute paths of the test files. `ask` gives what the runner prints for some arguments. */
  list(ask: (args: string[]) => Promise<string>, cache: string): Promise<string[]>;
  run(path: string, report: string, cache: string): string[];
}

interface Called extends Ended {
  detail: string;
}

/** A whole run is one step, and starting an old runner takes seconds. */
const LEAST_LIMIT_MS = 30_000;

/** A session that runs whole files with the runner's own command, and reads its JSON report. */
export async function openReported(runner: OldRunner, options: SessionOptions): Promise<Session> {
  const { root, workspace, install } = options;
  const closing = new AbortController();
  const signal = AbortSignal.any([options.signal, closing.signal]);
  const scratch = scratchFolder('reported');
  const cache = join(scratch.path, 'node_modules', '.cache');
  let reports = 0;

  const ask = async (args: string[]): Promise<string> => {
    const { exitCode, printed, detail } = await call(args, { ...options, signal }, options.limitMs);
    if (exitCode === 0) return printed;
    throw new Refusal(
      'config-failed',
      `${install.label} did not list the tests of workspace ${workspace.name}: it ${detail}`,
      "Mend the config until the workspace's own test script runs.",
    );
  };
  const files = collectedFiles(root, workspace.name, await runner.list(ask, cache));

  const run = async ({ file, variant, limit, rules }: RunRequest): Promise<RunFacts> => {
    const collector = new Collector(root);
    const facts = (ending: Ending): RunFacts =>
      collector.facts(file, ending, { setupFiles: [], runInProcess: 1 });
    if (variant.length > 0)
      return facts({ kind: 'crashed', step: 'load', detail: `${install.label} cannot load a variant.` });
    const [path, report, log] = [
      join(root, file.file),
      join(scratch.path, `${++reports}.json`),
      new ChildLog(),
    ];
    const args = runner.run(path, report, cache);
    const called = await call(args, { ...options, signal }, Math.max(LEAST_LIMIT_MS, limit.stepMs), (env) => {
      const traced = withPreload(env, log.preload);
      const exemptions = { folders: [scratch.path], hasEvents: false };
      return rules ? new GuardFiles(dirname(log.preload), rules, exemptions).withPreload(traced) : traced;
    });
    collector.take({ type: 'inputs', inputs: log.read() });
    log.remove();
    const events =
      existsSync(report) && eventsOfReport(readFileSync(report, 'utf8'), path, called.exitCode === 0);
    for (const event of events || []) collector.take(event);
    if (events) return facts({ kind: 'finished' });
    const detail = `${install.label} gave no report: it ${called.detail}`;
    return facts(
      called.isOverdue ? { kind: 'hung', step: 'load' } : { kind: 'crashed', step: 'load', detail },
    );
  };

  return {
    testFiles: [...new Map(files.map((one) => [one.file, one])).values()],
    unsupported: [],
    setupFiles: [],
    patterns: [],
    inputs: inputRecord(root, []),
    readsReportOf: install.label,
    worker: () => ({ run, close: () => undefined }),
    refresh: async () => false,
    close: async () => {
      closing.abort();
      scratch.remove();
    },
  };
}

/** The options of a test script that decide how its tests load, with their values. */
export function optionsAmong(args: readonly string[], names: RegExp): string[] {
  return args.flatMap((word, index) => {
    const [name = ''] = word.split('=');
    if (!names.test(name)) return [];
    const next = args[index + 1];
    return name === word && next !== undefined && !next.startsWith('-') ? [word, next] : [word];
  });
}

async function call(
  args: string[],
  options: SessionOptions,
  limitMs: number,
  withPreloads?: (env: NodeJS.ProcessEnv) => NodeJS.ProcessEnv,
): Promise<Called> {
  const { root, workspace, launch, signal } = options;
  const env = launchEnvironment(options);
  const ended = await runToEnd(process.execPath, [...launch.nodeOptions, ...args], {
    cwd: join(root, workspace.name),
    env: withPreloads?.(env) ?? env,
    limitMs,
    signal,
    keep: withPreloads ? [] : ['stdout'],
  });
  return { ...ended, detail: `${ended.how}. ${ended.tail.trim().slice(-600)}`.trim() };
}
