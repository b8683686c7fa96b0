import { Refusal } from '../../src/model/refusal.ts';

/** The refusal that an action throws, as plain data. Anything else that it does fails the test. */
export function refusalOf(action: () => unknown): { code: string; message: string; next: string } {
  try {
    action();
  } catch (error) {
    if (error instanceof Refusal) return { code: error.code, message: error.message, next: error.next };
    throw error;
  }
  throw new Error('Expected a refusal, and there was none.');
}
