// Lets changed code signal only the processes of its own run.
import { emit } from '../events.ts';
import { intercept } from '../intercept.ts';
import { closeSync, openSync, readSync } from './disk.ts';
import type { Guard } from './guard.ts';
import type { Journal } from './journal.ts';

export function guardSignals(guard: Guard): void {
  intercept(process, 'kill', (args, call) => {
    const pid = Number(args[0]);
    // Signal 0 only asks whether the process exists, and Node rejects an id that is no whole number.
    if (args[1] === 0 || !Number.isInteger(pid)) return call(args);
    guard.judge((run) => {
      if (run.rules.permits && !isOfRun(Math.abs(pid), run.journal.refresh()))
        run.refuse('signal', String(pid));
    });
    if (guard.isTestProcess && [process.pid, 0].includes(Math.abs(pid))) emit({ type: 'signalling' });
    return call(args);
  });
}

/** Whether a process is this one, one that the run started, or a descendant of those. */
function isOfRun(pid: number | undefined, journal: Journal): boolean {
  if (pid === undefined || pid <= 1) return false;
  if (pid === process.pid || journal.processes.has(pid)) return true;
  const { parent, group = 0 } = relativesOf(pid);
  // A process whose parent has ended still belongs to the group that the test process leads.
  return journal.processes.has(group) || isOfRun(parent, journal);
}

/** Only Linux tells this without another program. */
function relativesOf(pid: number): { parent?: number; group?: number } {
  try {
    const [descriptor, bytes] = [openSync(`/proc/${pid}/stat`, 'r'), Buffer.alloc(512)];
    const text = bytes.toString('utf8', 0, readSync(descriptor, bytes));
    closeSync(descriptor);
    const [, parent, group] = text
      .slice(text.lastIndexOf(')') + 2)
      .split(' ')
      .map(Number);
    return { parent, group };
  } catch {
    return {};
  }
}
