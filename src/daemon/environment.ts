import type { Context } from '../experiment/context.ts';
import { AMBIENT_VARIABLES, variableDigest, variablesDigest } from '../freshness/check/variables.ts';
import type { Store } from '../store/store.ts';

/** The Node version and environment variables of a client. */
export interface Environment {
  node: string;
  env: NodeJS.ProcessEnv;
}

export function ownEnvironment(): Environment {
  return { node: process.version, env: { ...process.env } };
}

/**
 * Whether a client has the same Node version as this process, and the same value of each variable
 * that a stored result depends on.
 */
export function agreesWith({ node, env }: Environment, store: Store, { root, settings }: Context): boolean {
  const recorded = store.variables().map(({ kind, key }) => (kind === 'variable' ? key : `${key}*`));
  const rules = { root, nonInputs: settings.nonInputVariables };
  const digestIn = (variables: NodeJS.ProcessEnv, name: string): string =>
    name.endsWith('*')
      ? variablesDigest(name.slice(0, -1), rules, variables)
      : variableDigest(name, rules, variables);
  const names = new Set([...AMBIENT_VARIABLES, ...recorded]);
  return (
    node === process.version &&
    [...names].every((name) => digestIn(env, name) === digestIn(process.env, name))
  );
}
