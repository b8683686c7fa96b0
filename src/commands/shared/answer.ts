import { clipReason } from '../../model/reason.ts';
import type { Refusal } from '../../model/refusal.ts';

/** The document of a command that answered, with findings or without. */
export type Answer<Command extends string, Data> = { schemaVersion: 1; command: Command; ok: true } & Data;

/** The document of a command that could not answer. */
export interface Refused {
  schemaVersion: 1;
  /** Null if no known command was named. */
  command: string | null;
  ok: false;
  code: string;
  reason: string;
  next: string;
}

export function answer<Command extends string, Data extends object>(
  command: Command,
  data: Data,
): Answer<Command, Data> {
  return { schemaVersion: 1, command, ok: true, ...data };
}

export function refused(command: string | null, { code, message, next }: Refusal): Refused {
  return { schemaVersion: 1, command, ok: false, code, reason: clipReason(message), next };
}
