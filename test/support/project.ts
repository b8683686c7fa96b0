import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { onTestFinished } from 'vitest';
import { link } from '../../src/project/links.ts';
import { startNode, type Ended, type Started } from './child.ts';
import { folderWith, writeFiles, type Files } from './folder.ts';
import { installFolder, type InstallName } from './installs.ts';
import { temporaryFolderAt } from './platform.ts';

export const CLI = join(import.meta.dirname, '../../dist/bin.cjs');

export interface ProjectOptions {
  /** The install to link in: Vitest 4 by default, or null for none. */
  runner?: InstallName | null;
  /** The name of the project's own folder. */
  folder?: string;
  /** A concurrent test passes the `onTestFinished` of its own context. */
  onTestFinished?: typeof onTestFinished;
}

/** One test of a plain run. A file that failed as a whole has the name `[]`. */
export interface PlainRow {
  file: string;
  name: string[];
  state: 'passed' | 'failed' | 'skipped';
}

interface JsonReport {
  testResults: {
    name: string;
    status: string;
    assertionResults: { ancestorTitles: string[]; title: string; status: string }[];
  }[];
}

/** A git repository with a real runner, whose first commit holds `files`. It is removed when the test ends. */
export function createProject(files: Files = {}, options: ProjectOptions = {}): Project {
  const project = new Project(options);
  project.commit('Start', {
    '.gitignore': 'node_modules\n',
    'package.json': { name: 'tiny', private: true, type: 'module', scripts: { test: 'vitest run' } },
    ...files,
  });
  return project;
}

export class Project {
  readonly root: string;
  /** A folder outside the project, for what its tests want to tell ours. They find it in `SCRATCH`. */
  readonly scratch: string;
  /** Variables for every process. */
  readonly env: Record<string, string>;
  readonly #started: Started[] = [];

  constructor({
    runner = 'vitest4',
    folder = 'project',
    onTestFinished: finished = onTestFinished,
  }: ProjectOptions) {
    this.scratch = folderWith({}, finished);
    this.root = join(this.scratch, folder);
    this.env = { SCRATCH: this.scratch, ...temporaryFolderAt(join(this.scratch, 'tmp')) };
    for (const path of [this.root, join(this.scratch, 'tmp')]) mkdirSync(path, { recursive: true });
    if (runner) linkPackages(join(installFolder(runner), 'node_modules'), this.root);
    this.git('init', '--quiet', '--initial-branch=main');
    finished(async () => {
      for (const { child } of this.#started) child.kill('SIGTERM');
      await Promise.allSettled(this.#started.map(({ ended }) => ended));
    });
  }

  write(files: Files): void {
    writeFiles(this.root, files);
  }

  read(file: string): string {
    return readFileSync(join(this.root, file), 'utf8');
  }

  /** The root-relative name of a path that a runner printed. */
  fileAt(path: string): string {
    return relative(this.root, path).replaceAll(sep, '/');
  }

  git(...args: string[]): string {
    const settings = [
      'user.name=Test',
      'user.email=test@example.invalid',
      'commit.gpgsign=false',
      'core.autocrlf=false',
    ];
    const flags = settings.flatMap((setting) => ['-c', setting]);
    return execFileSync('git', [...flags, ...args], {
      cwd: this.root,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  }

  /** Writes the files, commits everything, and gives the commit's id. */
  commit(subject: string, files: Files = {}): string {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--no-verify', '--message', subject);
    return this.git('rev-parse', 'HEAD');
  }

  /** Starts Node in the root, or in a folder of it. */
  node(args: string[], folder = '.'): Started {
    const started = startNode(args, join(this.root, folder), this.env);
    this.#started.push(started);
    return started;
  }

  /** Starts the built CLI, for a test that signals it or reads from it while it runs. */
  start(args: string[], folder = '.'): Started {
    return this.node([CLI, ...args], folder);
  }

  run(...args: string[]): Promise<Ended> {
    return this.start(args).ended;
  }

  /** Runs the built CLI with `--json`, and gives its one document with the exit code. */
  async json<Document = Record<string, unknown>>(
    ...args: string[]
  ): Promise<Document & { exit: number | null }> {
    const { exit, stdout, stderr } = await this.run(...args, '--json');
    try {
      return { ...(JSON.parse(stdout) as Document), exit };
    } catch (cause) {
      throw new Error(`Not one JSON document (exit ${exit}):\n${stdout}${stderr}`, { cause });
    }
  }

  /** Runs the runner alone on the files as they are on disk. */
  plainRun(...args: string[]): Promise<PlainRow[]> {
    return this.reportOf(['node_modules/vitest/vitest.mjs', 'run', '--no-cache', '--reporter=json', ...args]);
  }

  /** The rows of a runner that writes Jest's JSON report. */
  async reportOf(args: string[]): Promise<PlainRow[]> {
    const out = join(this.scratch, 'plain.json');
    rmSync(out, { force: true });
    await this.node([...args, `--outputFile=${out}`]).ended;
    const { testResults } = JSON.parse(readFileSync(out, 'utf8')) as JsonReport;
    return testResults.flatMap(({ name: path, status, assertionResults }): PlainRow[] => {
      const file = this.fileAt(path);
      if (assertionResults.length === 0 && status === 'failed') return [{ file, name: [], state: 'failed' }];
      return assertionResults.map((test) => ({
        file,
        name: [...test.ancestorTitles, test.title],
        state: test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped',
      }));
    });
  }

  /** All that a command must leave as it was: every file outside the state folder, the index, refs and worktrees. */
  snapshot(): Record<string, string> {
    return {
      ...Object.fromEntries(digests(this.root, '')),
      'git index': this.git('ls-files', '--stage'),
      'git refs': this.git('show-ref', '--head'),
      'git worktrees': this.git('worktree', 'list'),
    };
  }
}

/** Links each package, so that a project can add its own and the runner's caches stay in the project. */
export function linkPackages(modules: string, root: string): void {
  mkdirSync(join(root, 'node_modules'));
  for (const name of readdirSync(modules).filter((entry) => entry === '.bin' || !entry.startsWith('.'))) {
    link(join(modules, name), join(root, 'node_modules', name));
  }
}

function digests(root: string, folder: string): [string, string][] {
  return readdirSync(join(root, folder)).flatMap((name): [string, string][] => {
    const file = folder + name;
    const stats = lstatSync(join(root, file));
    if (file === '.git' || file === '.redproof') return [];
    if (stats.isDirectory()) return digests(root, `${file}/`);
    if (stats.isSymbolicLink()) return [[file, readlinkSync(join(root, file))]];
    return [
      [
        file,
        createHash('sha1')
          .update(readFileSync(join(root, file)))
          .digest('hex'),
      ],
    ];
  });
}
