import type { Context } from '../experiment/context.ts';
import { AMBIENT_VARIABLES, variableDigest, variablesDigest } from '../freshness/variables.ts';
import type { Store } from '../store/store.ts';

/** What a client runs with. */
export interface Environment {
  node: string;
  env: NodeJS.ProcessEnv;
}

export function ownEnvironment(): Environment {
  return { node: process.version, env: { ...process.env } };
}

/** Whether a client's Node, and each variable that a stored record depends on, are as this process has them. */
export function agreesWith({ node, env }: Environment, store: Store, { settings }: Context): boolean {
  const recorded = store
    .inputs()
    .flatMap(({ kind, key }) => (kind === 'variable' ? [key] : kind === 'variables' ? [`${key}*`] : []));
  const digestIn = (variables: NodeJS.ProcessEnv, name: string): string =>
    name.endsWith('*')
      ? variablesDigest(name.slice(0, -1), settings.nonInputVariables, variables)
      : variableDigest(name, settings.nonInputVariables, variables);
  const names = new Set([...AMBIENT_VARIABLES, ...recorded]);
  return (
    node === process.version &&
    [...names].every((name) => digestIn(env, name) === digestIn(process.env, name))
  );
}
