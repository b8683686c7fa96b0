import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';

export interface Ended {
  /** Null if a signal ended it. */
  exit: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface Started {
  child: ChildProcessWithoutNullStreams;
  ended: Promise<Ended>;
}

/** What the Vitest that runs these tests, or npm, has set, and a user's shell would not have. */
const OURS =
  /^(?:VITEST|npm_|(?:NODE_ENV|NODE_PATH|TEST|MODE|DEV|PROD|SSR|BASE_URL|FORCE_COLOR|FORCE_TTY|NO_COLOR|NODE|COLOR|CLAUDE_PROJECT_DIR)$)/;

/** The variables of a user's shell, with these on top. */
export function usersEnvironment(env: Record<string, string>): NodeJS.ProcessEnv {
  return { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OURS.test(name))), ...env };
}

export function startNode(args: string[], cwd: string, env: Record<string, string>): Started {
  const child = spawn(process.execPath, args, { cwd, env: usersEnvironment(env) });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (output.stderr += text));
  const ended = new Promise<Ended>((resolve, reject) => {
    child.on('error', reject).on('close', (exit, signal) => resolve({ exit, signal, ...output }));
  });
  return { child, ended };
}
