// Puts a file in front of all that a Node process loads, and hides that from the process afterwards.
import { nameIn } from '../../process/variables.ts';

/** The variables, with a `NODE_OPTIONS` that loads the file first. */
export function withPreload<Value>(env: Record<string, Value>, file: string): Record<string, Value | string> {
  const name = nameIn(env, 'NODE_OPTIONS');
  const given = env[name];
  return { ...env, [name]: optionOf(file) + (typeof given === 'string' ? ` ${given}` : '') };
}

/** Lets the program see `NODE_OPTIONS` as it was before a preload was put in front. */
export function hidePreload(file: string): void {
  const [option, given] = [optionOf(file), process.env['NODE_OPTIONS']];
  if (given === option) delete process.env['NODE_OPTIONS'];
  else if (given?.includes(option)) process.env['NODE_OPTIONS'] = given.replace(`${option} `, '');
}

/** The variables of a list of `NAME=value`. On Windows a name may begin with `=`. */
export function variablesOfPairs(pairs: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => /^(.[^=]*)=(.*)$/s.exec(pair)?.slice(1) ?? [pair, '']),
  ) as Record<string, string>;
}

export function pairsOf(env: Record<string, unknown>): string[] {
  return Object.entries(env).map(([name, value]) => `${name}=${String(value)}`);
}

function optionOf(file: string): string {
  return `--require ${JSON.stringify(file)}`;
}
