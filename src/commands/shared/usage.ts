import { Refusal } from '../../model/refusal.ts';

/** Checks a numeric option. Throws a `Refusal` with the code `usage`, for which the CLI exits with 2. */
export function wholeNumber(
  name: string,
  value: number | undefined,
  least: number,
  most?: number,
): number | undefined {
  if (value === undefined || (Number.isSafeInteger(value) && value >= least && value <= (most ?? value)))
    return value;
  const range = most === undefined ? `from ${least}` : `from ${least} to ${most}`;
  throw new Refusal('usage', `The option \`${name}\` cannot be ${value}.`, `Give a whole number ${range}.`);
}
