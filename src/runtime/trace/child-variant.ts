// The two files through which a test process hands its variant to Node children, and learns what they reach.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PROBE_GLOBAL } from '../../model/variant.ts';
import { emit } from '../events.ts';
import type { Probes } from '../probes.ts';
import { withRealFiles } from '../real-files.ts';

// Taken before they are traced, or replaced by a test.
const [append, read, write] = [appendFileSync, readFileSync, writeFileSync];
const { parse, stringify } = JSON;
const { pid } = process;
const kill = process.kill.bind(process);

export interface ChildVariant {
  /** Absolute paths with their text for this run. */
  texts: [string, string][];
  /** The mutant that is turned on. */
  active?: number;
}

/** The files lie beside the preload of the children. Each line of `reach` has a process id and a probe. */
function filesBeside(preload: string): { variant: string; reach: string } {
  return { variant: join(dirname(preload), 'variant'), reach: join(dirname(preload), 'reach') };
}

/** The file in which the children of a test process report. It lies beside their preload. */
export function logBeside(preload: string): string {
  return join(dirname(preload), 'log');
}

/** For a child: the variant of the run that started it, and a function that reports a probe. */
export function receiveVariant(preload: string): ChildVariant & { report: (probe: number) => void } {
  const files = filesBeside(preload);
  const report = (probe: number): void => append(files.reach, `${pid} ${probe}\n`);
  try {
    return { ...(parse(read(files.variant, 'utf8')) as ChildVariant), report };
  } catch {
    // No run of this test process has had a variant.
    return { texts: [], report };
  }
}

/** The test process's side. It touches no file until a run with a variant starts a child. */
export class VariantHandover {
  readonly #files: { variant: string; reach: string };
  #variant: ReadonlyMap<string, string> = new Map();
  #isHandedOver = false;
  #holdsVariant = false;
  #linesReported = 0;

  constructor(preload: string) {
    this.#files = filesBeside(preload);
  }

  begin(variant: ReadonlyMap<string, string>): void {
    this.#variant = variant;
    this.#isHandedOver = false;
  }

  /** Call before each start of a child. */
  handOver(): void {
    if (this.#isHandedOver || (this.#variant.size === 0 && !this.#holdsVariant)) return;
    const probes = Reflect.get(globalThis, PROBE_GLOBAL) as Probes | undefined;
    const variant: ChildVariant = { texts: [...this.#variant], active: probes?.active };
    withRealFiles(() => {
      write(this.#files.variant, stringify(variant));
      write(this.#files.reach, '');
    });
    this.#isHandedOver = true;
    this.#holdsVariant = this.#variant.size > 0;
    this.#linesReported = 0;
  }

  /** Reports the probes that children have executed since the last call. */
  reportReach(): void {
    if (!this.#isHandedOver) return;
    // A line that lacks its end is still being written.
    const lines = withRealFiles(() => read(this.#files.reach, 'utf8'))
      .split('\n')
      .slice(this.#linesReported, -1);
    this.#linesReported += lines.length;
    const byProcess = new Map<number, number[]>();
    for (const line of lines) {
      const [child = 0, probe = 0] = line.split(' ').map(Number);
      if (!byProcess.get(child)?.push(probe)) byProcess.set(child, [probe]);
    }
    for (const [child, probes] of byProcess) emit({ type: 'child-reached', probes, lives: lives(child) });
  }
}

/** A thread has the id of its process, and so counts as living for as long as that does. */
function lives(child: number): boolean {
  try {
    return kill(child, 0);
  } catch {
    return false;
  }
}
