import type { Failure } from '../model/failure.ts';
import { spellPlace } from '../model/place.ts';
import { safeLine, testTitle } from './words.ts';

const MOST_VALUE_CHARACTERS = 100;

/** A failed test on one line, with its place and its difference. */
export function failureLine({
  file,
  name,
  message,
  place,
  expected,
  actual,
}: Failure & { file: string; name: string[] }): string {
  const value = (text: string): string =>
    text.replaceAll(/\s+/g, ' ').replace(new RegExp(`(?<=^.{${MOST_VALUE_CHARACTERS}}).+`), '…');
  const parts = [
    message.trim().split('\n')[0]?.slice(0, 200),
    expected !== undefined && actual !== undefined && `expected ${value(expected)}, actual ${value(actual)}`,
    place && `at ${spellPlace(place)}`,
  ];
  return `${testTitle([file, ...name])}: ${safeLine(parts.filter(Boolean).join('; '))}`;
}
