// The building blocks for checking JSON that people write, with errors that name the place of a mistake.
import { posix } from 'node:path';
import * as v from 'valibot';
import { isExclusion } from '../patterns.ts';
import type { JsonValue } from './file.ts';
import { Mistake } from './mistake.ts';
import { nearestWord } from '../suggestion.ts';

// Every shape has its own message, such as `must be text`, because valibot's messages quote the value, which may be secret.

type Shape<T> = v.GenericSchema<unknown, T>;

export const text = v.string('must be text in double quotes');

export const filledText = v.pipe(text, v.regex(/\S/, 'must not be empty'));

const COUNT = 'must be a whole number from 1, without quotes';
export const count = v.pipe(v.number(COUNT), v.safeInteger(COUNT), v.minValue(1, COUNT));

/** A path with `/`, and without `./` or a final slash. */
export const path = v.pipe(filledText, v.transform(normalPath));

export const pattern = v.pipe(filledText, v.transform(normalPattern));

export function normalPath(written: string): string {
  return posix.normalize(written.replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
}

function normalPattern(written: string): string {
  if (isExclusion(written)) return `!${normalPattern(written.slice(1))}`;
  // In a pattern that separates with `/`, a backslash before a bracket escapes it.
  const slashed = written.replace(written.includes('/') ? /\\(?![()[\]{}])/g : /\\/g, '/');
  return posix.normalize(slashed).replace(/(?<=.)\/$/, '');
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * A value with two forms, of which `isFirst` picks the one to check. With `v.union`, a mistake deep in
 * one form would be reported as a mismatch of the whole value. The JSON Schema is built from `forms`.
 */
export function either<T>(isFirst: (input: unknown) => boolean, first: Shape<T>, second: Shape<T>): Shape<T> {
  return Object.assign(
    v.lazy((input) => (isFirst(input) ? first : second)),
    { forms: [first, second] },
  );
}

/** Valibot's own object shapes would accept a list too. */
function objectOnly<T>(object: Shape<T>): Shape<T> {
  return Object.assign(either(isObject, object, v.never('must be an object in { }')), { forms: [object] });
}

/** A list, or one item that stands for a list of itself. `length` limits the number of items. */
export function listOf<T>(item: Shape<T>, length?: v.GenericValidation<T[]>): Shape<T[]> {
  const many = length ? v.pipe(v.array(item), length) : v.array(item);
  const one = v.pipe(
    item,
    v.transform((value: T) => [value]),
  );
  return either(Array.isArray, many, one);
}

/** An object with names of the writer's choice. */
export function mapOf<T>(name: v.GenericSchema<string, string>, value: Shape<T>): Shape<Record<string, T>> {
  return objectOnly(v.record(name, value));
}

/** The names that the shapes declare, as against those that a writer chose. */
const knownMembers = new Set<string>();

/** An object with these members and no others, so that a misspelt one is never ignored. */
export function members<Entries extends v.ObjectEntries>(
  entries: Entries,
): Shape<v.InferOutput<v.StrictObjectSchema<Entries, undefined>>> {
  const names = Object.keys(entries).filter((name) => name !== '$schema');
  for (const name of Object.keys(entries)) knownMembers.add(name);
  const object = v.strictObject(entries, (issue) => {
    if (!isUnknownMember(issue)) return 'is missing';
    const meant = nearestWord(String(issue.input), names);
    return meant
      ? `Did you mean \`${meant}\`?`
      : `The members here are ${names.map((name) => `\`${name}\``).join(', ')}.`;
  });
  return objectOnly(object);
}

/** Gives a value in its checked shape, or throws a `Mistake` at its first fault. `whole` names the value. */
export function shaped<T>(json: JsonValue, shape: Shape<T>, whole: string): T {
  const result = v.safeParse(shape, json.data);
  if (result.success) return result.output;

  // A misspelt member also shows as a missing one, and the misspelling is the cause.
  const issue = result.issues.find(isUnknownMember) ?? result.issues[0];
  const steps = (issue.path ?? []).map((step) => step.key);
  const part = json.at(...steps);
  if (isUnknownMember(issue)) throw new Mistake(part.namePlace, 'This member is unknown.', issue.message);
  // The message names only declared members, because a name that the user chose may be secret.
  const member = issue.path?.findLast((step) => step.type === 'object' && knownMembers.has(step.key));
  const subject = member ? `\`${String(member.key)}\`` : whole;
  if (issue.type === 'strict_object')
    throw new Mistake(part.place, `${subject} is missing.`, 'Add it to this object.');
  const place = issue.path?.at(-1)?.origin === 'key' ? part.namePlace : part.place;
  throw new Mistake(place, `${subject} ${issue.message}.`, 'Correct the value at that place.');
}

function isUnknownMember(issue: v.BaseIssue<unknown>): boolean {
  return issue.type === 'strict_object' && issue.expected === 'never';
}
