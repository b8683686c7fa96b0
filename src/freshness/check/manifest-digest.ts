// Digests what a runner can use of a `package.json`.
import { ABSENT } from '../../model/inputs.ts';
import { digestOf } from '../../project/digests.ts';
import { textOf } from '../../project/files.ts';
import { isObject } from '../../project/json/shape.ts';
import { isInstalled } from '../../project/paths.ts';
import type { Disk } from './disk.ts';

/**
 * The members that are only for people and package managers. Any other member counts. What the test script
 * says is an input of its own.
 */
const WITHOUT_EFFECT = new Set(
  'scripts description keywords author contributors maintainers license homepage bugs funding repository'.split(
    ' ',
  ),
);

export function manifestDigest(disk: Disk, file: string): string {
  const whole = disk.digest(file);
  if (isInstalled(file) || whole === ABSENT) return whole;
  let data: unknown;
  try {
    data = JSON.parse(textOf(disk.path(file)));
  } catch {
    return whole;
  }
  return isObject(data)
    ? digestOf(JSON.stringify(Object.entries(data).filter(([name]) => !WITHOUT_EFFECT.has(name))))
    : whole;
}
