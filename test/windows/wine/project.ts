// A project on Wine's drive C:, whose commands run in the Windows build of Node.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join, win32 } from 'node:path';
import { pathToFileURL } from 'node:url';
import { usersEnvironment, type Ended, type Started } from '../../support/child.ts';
import type { Files } from '../../support/folder.ts';
import { CLI, linkPackages, Project } from '../../support/project.ts';
import { NODE_TEST, subjectOf, type Subject } from '../../support/subjects.ts';

const DRIVE = join(process.env.WINEPREFIX!, 'drive_c');
const PACKED = join(DRIVE, 'tool/node_modules/redproof');

export const WINDOWS_SUBJECTS = [subjectOf('vitest4'), subjectOf('jest30'), NODE_TEST];

export function windowsPath(path: string): string {
  return path.replace(DRIVE, 'C:').replaceAll('/', '\\');
}

/** Its folder has a space and letters outside ASCII in its name. */
export function windowsProject(subject: Subject, files: Files): WindowsProject {
  const project = new WindowsProject({ runner: null, folder: 'Mön projét' });
  project.env.SCRATCH = windowsPath(project.scratch);
  if (subject.install) linkPackages(join(DRIVE, 'runners/node_modules'), project.root);
  project.commit('Start', {
    '.gitignore': 'node_modules\n.env\n',
    'package.json': { type: 'module', scripts: { test: 'vitest run' } },
    ...subject.files,
    ...files,
  });
  return project;
}

export class WindowsProject extends Project {
  readonly packed = PACKED;

  override node(args: string[], folder = '.'): Started {
    return this.#start(['node.exe', ...args.map((arg) => this.#spelled(arg))], folder);
  }

  /** Runs lines as a batch file, and gives them the input. */
  cmd(lines: string, input = ''): Promise<Ended> {
    const batch = join(this.scratch, 'lines.cmd');
    writeFileSync(batch, `@echo off\n${lines}\n`.replaceAll('\n', '\r\n'));
    return this.#start(['cmd.exe', '/c', windowsPath(batch)], '.', input).ended;
  }

  override fileAt(path: string): string {
    return win32.relative(windowsPath(this.root), path).replaceAll('\\', '/');
  }

  #spelled(arg: string): string {
    if (arg === CLI) return windowsPath(join(PACKED, 'dist/bin.cjs'));
    const [, option = '', url] = /^(.*=)(file:.*)$/.exec(arg) ?? [];
    if (url === undefined) return arg.includes(DRIVE) ? windowsPath(arg) : arg;
    // The reporter of a plain run lies in the checkout, which has no Windows name.
    const copy = join(this.scratch, 'reporter.mjs');
    writeFileSync(copy, readFileSync(new URL(url)));
    return option + pathToFileURL(windowsPath(copy), { windows: true }).href;
  }

  /** Node under Wine cannot use a pipe of Linux, so its streams are files. */
  #start(command: string[], folder: string, input = ''): Started {
    const streams = mkdtempSync(join(DRIVE, 'windows/temp/streams-'));
    const [stdin, stdout, stderr] = [join(streams, 'in'), join(streams, 'out'), join(streams, 'err')];
    writeFileSync(stdin, input);
    const stdio = [openSync(stdin, 'r'), openSync(stdout, 'w'), openSync(stderr, 'w')];
    const env = usersEnvironment({ ...this.env, TMPDIR: process.env.WINEPREFIX! });
    const child = spawn('wine', command, { cwd: join(this.root, folder), env, stdio });
    for (const descriptor of stdio) closeSync(descriptor);
    const ended = new Promise<Ended>((resolve, reject) => {
      child.on('error', reject).on('exit', (exit, signal) => {
        resolve({ exit, signal, stdout: readFileSync(stdout, 'utf8'), stderr: readFileSync(stderr, 'utf8') });
      });
    });
    return { child: child as ChildProcessWithoutNullStreams, ended };
  }
}
