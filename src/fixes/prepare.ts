import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { Refusal } from '../model/refusal.ts';
import { spawnOwned } from '../process/owned.ts';

export interface Preparation {
  command: string;
  /** The arm's root, and what it is called in messages. */
  root: string;
  arm: string;
  env: Record<string, string>;
  /** How long the command may print nothing. */
  limitMs: number;
  signal: AbortSignal;
}

const KEPT_OUTPUT = 400;

/** Runs the `prepare` setting in an arm. Throws a `Refusal` if it fails. */
export async function prepare({ command, root, arm, env, limitMs, signal }: Preparation): Promise<void> {
  signal.throwIfAborted();
  const path = [join(root, 'node_modules', '.bin'), env.PATH ?? process.env.PATH].join(delimiter);
  const { child, kill } = spawnOwned(command, [], {
    cwd: root,
    shell: true,
    env: { ...process.env, ...env, PATH: path },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  let silent = false;
  const watchdog = setTimeout(() => {
    silent = true;
    kill();
  }, limitMs);
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-KEPT_OUTPUT);
      watchdog.refresh();
    });
  }
  try {
    const [code, ended] = (await once(child, 'exit', { signal })) as [number | null, string | null];
    if (code === 0) return;
    const how = silent ? `printed nothing for ${limitMs} ms` : `ended with ${code ?? ended}`;
    throw new Refusal(
      'prepare-failed',
      `The \`prepare\` command ${how} in the ${arm} arm.${output.trim() && ` Its output ended: ${output.trim()}`}`,
      'Make `prepare` in redproof.json work in a fresh checkout whose packages are installed.',
    );
  } finally {
    clearTimeout(watchdog);
    kill();
  }
}
