/** The time that a command may spend on mutants. */
export class Budget {
  /** Aborts when the time is up. */
  readonly signal: AbortSignal;
  readonly #endsAt: number;

  constructor(seconds: number) {
    this.signal = AbortSignal.timeout(Math.ceil(seconds * 1_000));
    this.#endsAt = performance.now() + seconds * 1_000;
  }

  /** A share, from 0 to 1, of the time that is left. */
  shareMs(share: number): number {
    return Math.ceil(Math.max(0, this.#endsAt - performance.now()) * share);
  }
}

/** Waits for work that `deadline` cuts short, which is then no error unless `command` has aborted too. */
export async function untilDeadline(
  work: () => Promise<unknown>,
  deadline: AbortSignal | undefined,
  command: AbortSignal,
): Promise<void> {
  try {
    if (!deadline?.aborted) await work();
  } catch (error) {
    if (!deadline?.aborted || command.aborted) throw error;
  }
}
