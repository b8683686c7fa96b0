import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { check } from '../../src/commands/check.ts';
import { checkOut } from '../../src/fixes/arms/checkout.ts';
import { orRefusal, Refusal } from '../../src/model/refusal.ts';
import { defaultBranch } from '../../src/project/git/default-branch.ts';
import { askGit, git } from '../../src/project/git/program.ts';
import { openRepository } from '../../src/project/git/repository.ts';
import { createProject, type Project } from '../support/project.ts';

const bare = (files = {}): Project => createProject(files, { runner: null });

function stubEnv(variables: Record<string, string>): void {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

function cloneOf(project: Project, name: string, ...flags: string[]): string {
  project.git('clone', '--quiet', ...flags, pathToFileURL(project.root).href, `../${name}`);
  return join(project.scratch, name);
}

async function baseIn(folder: string): Promise<string> {
  const found = await orRefusal(defaultBranch(await openRepository(folder)));
  return found instanceof Refusal ? found.code : found;
}

test('a clone of one branch is not taken for the default branch, and the command in the refusal mends it', async () => {
  const project = bare();
  project.git('branch', 'develop');
  project.git('switch', '--quiet', '--create', 'pull');
  project.commit('Change');
  const ofCheckedOut = cloneOf(project, 'checked-out', '--depth=1');
  project.git('switch', '--quiet', 'main');
  const pull = cloneOf(project, 'pull', '--depth=1', '--branch=pull');
  const folders = [
    ofCheckedOut,
    pull,
    cloneOf(project, 'deep', '--single-branch', '--branch=pull'),
    cloneOf(project, 'develop', '--depth=1', '--branch=develop'),
    cloneOf(project, 'main', '--depth=1'),
    cloneOf(project, 'whole', '--branch=pull', '--origin=upstream'),
  ];
  expect(await Promise.all(folders.map(baseIn))).toEqual([
    ...Array<string>(4).fill('no-base'),
    'origin/main',
    'upstream/main',
  ]);

  const refusal = (await orRefusal(check({ root: pull }))) as Refusal;
  execSync(/`(.*?)`/.exec(refusal.next)![1]!, { cwd: pull, stdio: 'ignore' });
  expect(await baseIn(pull)).toBe('origin/main');
});

test('a branch of an unusual name is the default only where it is the only one, or the remote says so', async () => {
  const project = bare();
  project.git('branch', '--move', 'canary');
  expect(await baseIn(project.root)).toBe('HEAD');
  expect(await baseIn(cloneOf(project, 'whole'))).toBe('origin/canary');
  project.git('switch', '--quiet', '--create', 'pull');
  expect(await baseIn(project.root)).toBe('no-base');
});

test('check refuses a repository that git cannot read, a HEAD without history, and a missing git', async () => {
  const project = bare();
  const code = async (): Promise<string> =>
    ((await orRefusal(check({ root: project.root }))) as Refusal).code;
  project.git('checkout', '--quiet', '--orphan', 'new');
  expect(await code()).toBe('no-base');
  project.write({ '.git/HEAD': 'damaged' });
  expect(await code()).toBe('git-failed');
  stubEnv({ PATH: project.scratch });
  expect(await code()).toBe('no-git');
});

test('git keeps the user’s settings, and fetches nothing even where they allow it', async () => {
  const project = bare({ 'a.txt': 'text' });
  project.git('config', 'uploadpack.allowFilter', 'true');
  const partial = cloneOf(project, 'partial', '--filter=blob:none', '--no-checkout');
  stubEnv({ GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'protocol.file.allow', GIT_CONFIG_VALUE_0: 'always' });
  expect(await git(partial, ['config', 'protocol.file.allow'])).toBe('always\n');
  // Older versions of git do not know this variable.
  const { status } = await askGit(partial, ['cat-file', 'blob', 'HEAD:a.txt'], {
    env: { GIT_NO_LAZY_FETCH: '0' },
  });
  expect(status).not.toBe(0);
});

test.skipIf(process.platform === 'win32')(
  'a checkout has the LFS files that were fetched, and downloads no other',
  async () => {
    const idOf = (text: string): string => createHash('sha256').update(text).digest('hex');
    const pointer = (text: string): string =>
      `version https://git-lfs.github.com/spec/v1\noid sha256:${idOf(text)}\nsize ${text.length}\n`;
    const project = bare({
      '.gitattributes': '*.bin filter=lfs\n',
      'a.bin': pointer('here'),
      'b.bin': pointer('away'),
    });
    const id = idOf('here');
    project.write({ [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: 'here' });
    const [log, folder] = [join(project.scratch, 'downloads'), join(project.scratch, 'arm')];
    project.git(
      'config',
      'filter.lfs.smudge',
      `[ "$GIT_LFS_SKIP_SMUDGE $GIT_LFS_PROGRESS" = "1 kept" ] || echo %f >> '${log}'; cat`,
    );
    // The machine's own LFS filter would take the place of this one.
    stubEnv({ GIT_LFS_PROGRESS: 'kept', GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null' });
    await checkOut(project.root, project.git('rev-parse', 'HEAD'), {
      folder,
      index: join(project.scratch, 'index'),
    });
    expect(['a.bin', 'b.bin'].map((file) => readFileSync(join(folder, file), 'utf8'))).toEqual([
      'here',
      pointer('away'),
    ]);
    expect(existsSync(log)).toBe(false);
  },
);
