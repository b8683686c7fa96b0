// Runs one command line, and turns its answer, an error or a signal into output and an exit code.
import { constants } from 'node:os';
import { answer, refused } from '../commands/shared/answer.ts';
import { Refusal, refusalOf } from '../model/refusal.ts';
import { ProgressBar } from '../report/terminal/progress-bar.ts';
import type { Reply, SharedOptions } from './command.ts';
import { formatsOf } from './formats.ts';
import {
  anyFormat,
  asksForJson,
  outputOf,
  print,
  reportRefusal,
  writeFiles,
  type Output,
  type Printable,
} from './output.ts';
import { commandIn, readCommandLine, type Request } from './program.ts';

const EXIT = { answered: 0, gated: 1, usage: 2, refused: 3 };

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** How long an aborted command may take to end its processes and remove its folders. */
const CLEAN_UP_MS = 10_000;

class Interruption extends Refusal {
  readonly exitCode: number;

  constructor(signal: (typeof SIGNALS)[number]) {
    super('interrupted', `Stopped by ${signal}.`, 'Run the command again to go on.');
    this.exitCode = 128 + constants.signals[signal];
  }
}

/** Runs one command line and gives its exit code. Every error ends here. */
export async function runCli(argv: string[]): Promise<number> {
  // Each write handles its own failure, so the streams' error events must not crash the process.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  const signal = abortOnSignalOrError();
  let output: Output = { stdout: asksForJson(argv) ? 'json' : 'text', files: [] };
  try {
    const request = await readCommandLine(argv);
    if (request.kind === 'about') {
      const { text } = request;
      await print(process.stdout, output.stdout, {
        document: answer('help', { text }),
        text: () => text,
      });
      return EXIT.answered;
    }
    output = outputOf(request.flags, request.command.name(), formatsOf(request.module.reports));
    const reply = await Promise.race([perform(request, output, signal), cleanUpDeadline(signal)]);
    signal.throwIfAborted();
    await writeFiles(output, reply);
    await print(process.stdout, output.stdout, reply);
    return reply.gates ? EXIT.gated : EXIT.answered;
  } catch (error) {
    return refuse(signal.aborted ? signal.reason : error, commandIn(argv), output);
  }
}

async function perform(
  { command, module, flags }: Extract<Request, { kind: 'command' }>,
  output: Output,
  signal: AbortSignal,
): Promise<Reply & Printable> {
  const { root, stateDir, workspace, jobs, timeout: timeoutMs, isolate, failOn = [] } = flags;
  const bar = new ProgressBar(process.stderr);
  try {
    const options = { root, stateDir, workspace, jobs, timeoutMs, isolate, signal, onProgress: bar.update };
    const shared: SharedOptions = {
      options,
      failOn,
      listsTests: anyFormat(output, 'needsAllTests'),
      listsLines: anyFormat(output, 'needsExecutedLines'),
    };
    const reply = await module.run(command, shared);
    // The cast is safe, because a command's report formats take the document that its own `run`
    // returns.
    return { ...reply, further: (format) => module.reports?.[format]?.(reply.document as never, shared) };
  } finally {
    bar.clear();
  }
}

/**
 * Aborts on a signal or an uncaught error, so that the command cleans up. A second signal exits
 * without waiting for the clean-up.
 */
function abortOnSignalOrError(): AbortSignal {
  const controller = new AbortController();
  process.on('uncaughtException', (error) => controller.abort(error));
  for (const name of SIGNALS) {
    process.on(name, () => {
      const interruption = new Interruption(name);
      // npm passes on the Ctrl-C that the terminal has already sent, so a repeat counts only after a moment.
      if (!controller.signal.aborted)
        setTimeout(() => process.once(name, () => process.exit(interruption.exitCode)), 500);
      controller.abort(interruption);
    });
  }
  return controller.signal;
}

function cleanUpDeadline(signal: AbortSignal): Promise<never> {
  return new Promise((_resolve, reject) => {
    signal.addEventListener('abort', () => setTimeout(reject, CLEAN_UP_MS, signal.reason));
  });
}

async function refuse(error: unknown, command: string | null, output: Output): Promise<number> {
  const refusal = refusalOf(error);
  if (process.env.REDPROOF_DEBUG) console.error(error);
  await reportRefusal(output, refused(command, refusal));
  if (refusal instanceof Interruption) return refusal.exitCode;
  return refusal.code === 'usage' ? EXIT.usage : EXIT.refused;
}
