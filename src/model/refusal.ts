/** Redproof cannot answer. The message gives the cause and its place; `next` says what to do. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  /** Stable, in kebab case, for programs. */
  readonly code: string;
  readonly next: string;

  constructor(code: string, message: string, next: string) {
    super(message);
    this.code = code;
    this.next = next;
  }
}

/** For work whose refusal leaves a part undecided, and does not end the command. */
export async function orRefusal<T>(work: Promise<T>): Promise<T | Refusal> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** `place` completes the sentence, as in `at /tmp`. */
export function diskFull(place: string): Refusal {
  return new Refusal(
    'disk-full',
    `The disk is full ${place}.`,
    'Make room on it, and run the command again.',
  );
}

/** Any other error is a fault of Redproof's own. */
export function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const { code, path } = (error ?? {}) as NodeJS.ErrnoException;
  if (code === 'ENOSPC' || code === 'EDQUOT')
    return diskFull(`at ${path ?? 'a folder that Redproof writes to'}`);
  return new Refusal(
    'internal-error',
    `Redproof failed unexpectedly: ${error instanceof Error ? error.message : String(error)}`,
    'Run it again with REDPROOF_DEBUG=1 for a stack trace, and report that as a bug.',
  );
}
