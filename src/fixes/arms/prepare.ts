import { Refusal } from '../../model/refusal.ts';
import { scriptEnvironment } from '../../runners/shared/environment.ts';
import { spawnOwned } from '../../process/owned.ts';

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
/**
 * Stops pnpm from checking the install before a script. It would take the arm's links for a broken
 * install, and install through them into the user's packages.
 */
const NO_INSTALL = {
  pnpm_config_verify_deps_before_run: 'false',
  npm_config_verify_deps_before_run: 'false',
};

/** Runs the `prepare` setting in an arm. Throws a `Refusal` if it fails. */
export async function prepare({ command, root, arm, env, limitMs, signal }: Preparation): Promise<void> {
  signal.throwIfAborted();
  const running = spawnOwned(command, [], {
    cwd: root,
    shell: true,
    env: scriptEnvironment(root, env, NO_INSTALL),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const { child } = running;
  const stop = (): void => running.kill();
  let silent = false;
  const watchdog = setTimeout(() => {
    silent = true;
    stop();
  }, limitMs);
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', () => watchdog.refresh());
  signal.addEventListener('abort', stop);
  const ending = await running.ended;
  clearTimeout(watchdog);
  signal.removeEventListener('abort', stop);
  signal.throwIfAborted();
  if (child.exitCode === 0) return;

  const output = running.output().trim().slice(-KEPT_OUTPUT);
  throw new Refusal(
    'prepare-failed',
    `The \`prepare\` command ${silent ? `printed nothing for ${limitMs} ms` : ending} in the ${arm} arm.${output && ` Its output ended: ${output}`}`,
    'Make `prepare` in redproof.json work in a fresh checkout whose packages are installed.',
  );
}
