// The memory and the CPU time of a running process, on Linux.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const IDLE_S = 20;

/** What it holds now, or with `VmHWM` the most that it has held. */
export function megabytesOf(pid: number, field: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  return (
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1_000
  );
}

/** The share of a core that it uses while it is left alone. */
export async function idlePercentOf(pid: number): Promise<number> {
  await sleep(2_000);
  const before = ticksOf(pid);
  await sleep(IDLE_S * 1_000);
  return (ticksOf(pid) - before) / IDLE_S;
}

/** In hundredths of a second. */
function ticksOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ');
  return Number(fields[11]) + Number(fields[12]);
}
