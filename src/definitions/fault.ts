import { clipReason } from '../model/reason.ts';
import type { Mistake } from '../project/json/mistake.ts';
import type { FaultyDefinition } from './definition.ts';

const STATES = {
  'unreadable-file': 'invalid-definition',
  'unreadable-definition': 'invalid-definition',
  'pattern-matches-nothing': 'invalid-definition',
  'repeated-id': 'invalid-definition',
  'outside-root': 'invalid-definition',
  'no-test-file': 'invalid-definition',
  'changes-nothing': 'invalid-definition',
  'edits-overlap': 'invalid-definition',
  'no-mutated-file': 'anchor-missing',
  'anchor-not-found': 'anchor-missing',
  'anchor-ambiguous': 'anchor-missing',
} as const;

export type FaultCode = keyof typeof STATES;

export function faulty(
  of: Pick<FaultyDefinition, 'id' | 'place' | 'definition'>,
  reasonCode: FaultCode,
  reason: string,
): FaultyDefinition {
  return { ...of, state: STATES[reasonCode], reasonCode, reason: clipReason(reason) };
}

/** An entry for a file, pattern or item that could not be read as a definition. */
export function unread(
  id: string,
  reasonCode: FaultCode,
  { place, message, next }: Mistake,
): FaultyDefinition {
  return faulty({ id, place }, reasonCode, `${message} ${next}`);
}
