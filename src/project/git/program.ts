// Runs the git program so that it uses no network and changes nothing unasked.
import { execFile, spawnSync } from 'node:child_process';
import { Refusal } from '../../model/refusal.ts';

export interface GitOptions {
  input?: string;
  env?: Record<string, string>;
}

export interface GitAnswer {
  status: number;
  stdout: Buffer;
  stderr: string;
}

/** Settings under which git starts no helper and writes nothing of its own accord. */
const QUIET_SETTINGS = [
  // Git takes this name on Windows too.
  'core.hooksPath=/dev/null',
  // On Windows, a path in an arm can pass 260 characters where the same one in the project does not.
  'core.longpaths=true',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'diff.external=',
  'submodule.recurse=false',
  'gc.auto=0',
].flatMap((setting) => ['-c', setting]);

const START = { maxBuffer: Infinity, windowsHide: true };

/** Runs git and gives its answer, whatever its exit code. */
export function askGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitAnswer> {
  return new Promise((resolve, reject) => {
    const child = execFile(
      'git',
      [...QUIET_SETTINGS, ...args],
      { cwd, env: { ...environment(), ...options.env }, encoding: 'buffer', ...START },
      (error, stdout, stderr) => {
        const status = error ? error.code : 0;
        if (typeof status === 'number') resolve({ status, stdout, stderr: stderr.toString().trim() });
        else reject(cannotRun(error?.message ?? ''));
      },
    );
    // Git may exit before it reads its input; its exit code tells why.
    child.stdin?.on('error', () => {}).end(options.input);
  });
}

/** Runs git and gives its output. Throws a `Refusal` if it fails. */
export async function git(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { status, stdout, stderr } = await askGit(cwd, args, options);
  if (status !== 0) throw gitFailed(stderr);
  return stdout.toString();
}

/** The fields of output that was asked for with `-z`. */
export function fields(output: string): string[] {
  return output.split('\0').slice(0, -1);
}

export function gitFailed(stderr: string): Refusal {
  const partial = stderr.includes('promisor');
  return new Refusal(
    'git-failed',
    `Git could not read the repository: ${stderr.split('\n').at(-1)}`,
    partial
      ? 'This is a partial clone and Redproof fetches nothing. Run `git fetch --refetch --no-filter`.'
      : 'Check the repository with `git status` and `git fsck`.',
  );
}

function cannotRun(cause: string): Refusal {
  return new Refusal('no-git', `Git could not be run: ${cause}`, 'Install git and put it on the PATH.');
}

function environment(): NodeJS.ProcessEnv {
  // Inside a git hook, inherited variables would point git at another repository or index.
  // Those that carry the user's settings stay.
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_|LFS_)/i.test(name));
  return {
    ...Object.fromEntries(inherited),
    GIT_OPTIONAL_LOCKS: '0',
    // No request leaves the machine. The list of protocols outranks every `protocol.*` setting, and
    // also stops a version of git that fetches the objects of a partial clone regardless.
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_NO_LAZY_FETCH: '1',
    GIT_LFS_SKIP_SMUDGE: '1',
    GIT_TERMINAL_PROMPT: '0',
    LC_ALL: 'C',
  };
}

/** Runs git for a caller that cannot wait, and gives its output. Nothing if git fails or cannot be run. */
export function gitSync(cwd: string, args: readonly string[]): string | undefined {
  const options = { cwd, env: environment(), encoding: 'utf8', ...START } as const;
  const { status, stdout } = spawnSync('git', [...QUIET_SETTINGS, ...args], options);
  return status === 0 ? stdout : undefined;
}
