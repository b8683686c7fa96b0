// A session of node:test. It has no config to load, and so needs no executor process.
import { join } from 'node:path';
import pLimit from 'p-limit';
import { Refusal } from '../../model/refusal.ts';
import { rootRelative, staysInside } from '../../project/paths.ts';
import type { Session, SessionOptions, Worker } from '../contract.ts';
import { inputRecord } from '../shared/input-record.ts';
import { readArguments, unknownOptionIn } from './arguments.ts';
import { preloadsOf } from './preloads.ts';
import { ProbedModules } from './probed-modules.ts';
import { filesMatching, patternsOf } from './test-files.ts';
import { runFile } from './run-file.ts';

export async function openSession(options: SessionOptions): Promise<Session> {
  const { root, workspace, launch, record, signal } = options;
  signal.throwIfAborted();
  const folder = join(root, workspace.name);
  const unknown = unknownOptionIn(launch);
  if (unknown) {
    throw new Refusal(
      'unknown-option',
      `The test script of workspace ${workspace.name} ${unknown}.`,
      'Correct the option, or name a script without it in "scripts" under "workspaces" in redproof.json.',
    );
  }
  const args = readArguments(launch);
  const patterns = patternsOf(folder, launch, args);
  const files = filesMatching(folder, patterns)
    .map((path) => ({ workspace: workspace.name, project: '', file: rootRelative(root, path) }))
    .filter(({ file }) => staysInside(file));
  const preloads = preloadsOf(folder, launch);
  const setupFiles = preloads.setup.map((path) => rootRelative(root, path));
  const probed = record && preloads.transform !== 'other' ? await ProbedModules.open(root) : undefined;
  const setting = { options, args, preloads, setupFiles, probed };

  const turn = pLimit(args.concurrency);
  const workers = new Set<AbortController>();
  const stop = (): void => workers.forEach((closed) => closed.abort());
  signal.addEventListener('abort', stop);
  const worker = (): Worker => {
    const closed = new AbortController();
    workers.add(closed);
    return {
      run: (request) =>
        turn(async () => {
          signal.throwIfAborted();
          const facts = await runFile(setting, request, closed.signal);
          signal.throwIfAborted();
          return facts;
        }),
      close: () => {
        workers.delete(closed);
        closed.abort();
      },
    };
  };

  const { unsupported: needs } = args;
  const globs = (list: string[]): { glob: string }[] => list.map((glob) => ({ glob }));
  const { include, exclude } = patterns;
  return {
    testFiles: needs ? [] : files.map((file) => ({ ...file, projectFolder: workspace.name })),
    unsupported: needs ? files.map((file) => ({ ...file, needs })) : [],
    setupFiles,
    patterns: [
      { project: '', folder: workspace.name, include: globs(include), exclude: globs(exclude), filters: [] },
    ],
    inputs: inputRecord(root, []),
    keepsBodiesLocal: preloads.transform !== 'other',
    worker,
    refresh: async () => true,
    close: async () => {
      signal.removeEventListener('abort', stop);
      stop();
      probed?.remove();
    },
  };
}
