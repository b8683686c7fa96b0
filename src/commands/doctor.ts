import { join } from 'node:path';
import { Client } from '../daemon/socket/client.ts';
import { loadDefinitions } from '../definitions/load.ts';
import type { Context } from '../experiment/context.ts';
import { Engine } from '../experiment/engine.ts';
import { omissionNotes, omissionsOf } from '../freshness/results/omissions.ts';
import { mayNest } from '../freshness/results/ownership.ts';
import { unsupportedFile } from '../freshness/results/problems.ts';
import { ProjectSnapshot } from '../freshness/results/project-snapshot.ts';
import { NEEDS_TYPE_CHECK, problemOf, type Problem } from '../model/problem.ts';
import { clipReason } from '../model/reason.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import { slowWayWarning } from '../model/slow-way.ts';
import type { Workspace } from '../model/workspace.ts';
import { projectFiles } from '../project/files.ts';
import { defaultBranch } from '../project/git/default-branch.ts';
import { isShallow, openRepository, resolveCommit, shallowClone } from '../project/git/repository.ts';
import { isUnder } from '../project/paths.ts';
import { configsOf } from '../runners/discovery/configs.ts';
import type { Session } from '../runners/contract.ts';
import { isSupported } from '../runners/discovery/markers.ts';
import { skipEntryFor, skipEntryOf } from '../runners/discovery/skip.ts';
import { runnerOf } from '../runners/registry.ts';
import { discoverWorkspaces } from '../runners/discovery/workspaces.ts';
import { readStore } from '../store/access.ts';
import { answer, type Answer } from './shared/answer.ts';
import { contextOf, type CommonOptions } from './shared/context.ts';

export interface ExaminedWorkspace {
  name: string;
  runner: string;
  /** The install with its version, such as the runner's name and `4.1.12`. Null if there is none. */
  install: string | null;
  configs: string[];
  /** How many times its test script starts the runner. */
  launches: number;
  canaries: 'agree' | 'disagree' | 'not-run';
  testFiles: number;
  /** Whether an edit reruns only the tests that ran the function, or all that loaded its module. */
  selection: 'function' | 'module' | null;
  /** The commands that can measure something here. */
  commands: string[];
}

export type DoctorAnswer = Answer<
  'doctor',
  {
    root: string;
    node: string;
    workspaces: ExaminedWorkspace[];
    definitions: number;
    daemon: number | null;
    problems: Problem[];
  }
>;

/** Says what can be measured here, and what to mend. It loads each config and runs the canaries, and no test. */
export async function doctor(options: CommonOptions = {}): Promise<DoctorAnswer> {
  const context = contextOf(options);
  const { root, settings, stateDir, signal } = context;
  const discovery = await discoverWorkspaces(root, settings, projectFiles(root, stateDir));
  const problems = [...discovery.problems];
  const noting = async <T>(work: () => T | Promise<T>, workspace = '.'): Promise<T | undefined> => {
    const outcome = await orRefusal(Promise.resolve().then(work));
    signal.throwIfAborted();
    if (!(outcome instanceof Refusal)) return outcome;
    if (outcome.code !== 'no-definitions') problems.push(problemOf(outcome, workspace));
    return undefined;
  };
  const hasHistory = await noting(async () => {
    const repository = await openRepository(root);
    await resolveCommit(repository, 'HEAD');
    if (await isShallow(repository))
      problems.push(
        problemOf(shallowClone('the history that `verify` and `audit` need', 'git fetch --unshallow'), '.'),
      );
    await noting(() => defaultBranch(repository));
    return true;
  });

  const workspaces: ExaminedWorkspace[] = [];
  const nested = new Set<string>();
  const collected = new Set<string>();
  const listed = new Set<string>();
  for (const workspace of discovery.workspaces.filter(({ name }) => name === (context.workspace ?? name))) {
    if (nested.has(workspace.name)) continue;
    const { examined, sessions } = await examine(workspace, context, noting, problems);
    for (const session of sessions)
      for (const { file } of [...session.testFiles, ...session.unsupported]) collected.add(file);
    if (sessions.length === workspace.launches.length) listed.add(workspace.name);
    const folders = new Set(sessions.flatMap(({ patterns }) => patterns.map(({ folder }) => folder)));
    for (const inner of discovery.workspaces)
      if (mayNest(workspace, inner) && folders.has(inner.name)) nested.add(inner.name);
    workspaces.push({
      ...examined,
      commands: examined.commands.filter((name) => hasHistory || (name !== 'verify' && name !== 'audit')),
    });
  }

  const entries = (await noting(() => loadDefinitions(root, settings, stateDir))) ?? [];
  const faulty = entries.filter(({ state }) => state !== 'not-proven').length;
  if (faulty > 0)
    problems.push({
      kind: 'bad-definitions',
      reason: `${faulty} of the named defects cannot be proven as written.`,
      next: 'Run `redproof defects --check`.',
      workspace: '.',
    });
  await noting(() =>
    readStore(context, async (store, warnings) => {
      const unlisted = discovery.workspaces
        .filter(({ name, runner }) => isSupported(runner) && !listed.has(name) && !nested.has(name))
        .map(({ name }) => name)
        // With --workspace, the folders around the chosen one are not examined.
        .filter((name) => context.workspace === undefined || isUnder(context.workspace, name));
      const snapshot = await ProjectSnapshot.take(context, store);
      const omissions = await omissionsOf(snapshot, context, {
        files: collected,
        unlisted,
      });
      problems.push(
        ...omissionNotes(omissions),
        ...remoteConnections(snapshot, workspaces),
        ...warnings.map((warning) => ({ ...warning, workspace: '.' })),
      );
    }),
  );
  const daemon = await noting(async () => {
    const client = await Client.connect(root, signal);
    await client?.ask('ping').finally(() => client.close());
    return client?.pid;
  });
  return answer('doctor', {
    root,
    node: process.versions.node,
    workspaces,
    definitions: entries.length,
    daemon: daemon ?? null,
    problems: problems.filter((problem) => skipEntryOf(settings.skip, problem) === undefined),
  });
}

async function examine(
  workspace: Workspace,
  context: Context,
  noting: <T>(work: () => T | Promise<T>, workspace: string) => Promise<T | undefined>,
  problems: Problem[],
): Promise<{ examined: ExaminedWorkspace; sessions: Session[] }> {
  const { name, runner, launches } = workspace;
  const install = isSupported(runner)
    ? await noting(() => runnerOf(workspace).install(join(context.root, name)), name)
    : undefined;
  const engine = new Engine({ ...context, acceptsOld: true });
  const sessions: Session[] = [];
  try {
    for (const launch of install ? launches : []) {
      const session = await noting(() => engine.session(workspace, launch), name);
      if (!session) break;
      sessions.push(session);
    }
  } finally {
    await engine.close();
  }
  const note = (kind: Problem['kind'], reason: string, next: string): void =>
    void problems.push({ kind, reason, next, workspace: name });
  const files = new Set(sessions.flatMap(({ testFiles }) => testFiles.map(({ file }) => file)));
  const unrun = sessions.flatMap((session) => session.unsupported);
  const unskipped = unrun.filter(
    ({ file }) => skipEntryFor(context.settings.skip, [file, name]) === undefined,
  );
  const typeTest = unskipped.find(({ needs }) => needs.startsWith(NEEDS_TYPE_CHECK));
  if (typeTest) problems.push(unsupportedFile(name, typeTest.file, typeTest.needs));
  const [unsupported, ...more] = unskipped.filter(({ needs }) => !needs.startsWith(NEEDS_TYPE_CHECK));
  const [{ readsReportOf, slowWay } = {}] = sessions;
  if (readsReportOf)
    note(
      install?.needs ? 'unsupported-version' : 'canary-disagreed',
      `${readsReportOf} in workspace ${name} is read through its own report, for \`verify\` and \`audit\` only.`,
      install?.needs ? `Use ${install.needs}.` : 'Update Redproof, or use another version of the runner.',
    );
  if (slowWay) problems.push({ ...slowWayWarning(name, slowWay), workspace: name });
  if (unsupported)
    note(
      'unsupported-file',
      `${unsupported.file}${more.length > 0 ? ` and ${more.length} more need` : ' needs'} ${unsupported.needs}, which Redproof cannot run.`,
      'Run that with its own runner.',
    );
  if (sessions.length > 0 && files.size === 0 && unrun.length === 0)
    note(
      'no-test-files',
      `Workspace ${name} has no test file.`,
      'If it has, name their patterns under "workspaces" in redproof.json.',
    );

  const isFull = readsReportOf === undefined;
  const disagrees =
    slowWay?.cause.code === 'canary-disagreed' ||
    slowWay?.unread !== undefined ||
    problems.some((problem) => problem.workspace === name && problem.kind === 'canary-disagreed');
  const works = files.size > 0 && sessions.length === launches.length;
  const examined: ExaminedWorkspace = {
    name,
    runner,
    install: install?.label ?? null,
    configs: configsOf(context.root, workspace),
    launches: launches.length,
    canaries: !install || install.needs ? 'not-run' : disagrees ? 'disagree' : 'agree',
    testFiles: files.size,
    selection:
      works && isFull
        ? sessions.every(({ keepsBodiesLocal }) => keepsBodiesLocal)
          ? 'function'
          : 'module'
        : null,
    commands: works ? [...(isFull ? ['run', 'prove', 'mutate', 'start'] : []), 'verify', 'audit'] : [],
  };
  return { examined, sessions };
}

/** The guard cannot see what changed code sends over a connection. This goes by the stored results of `run`. */
function remoteConnections(snapshot: ProjectSnapshot, workspaces: readonly ExaminedWorkspace[]): Problem[] {
  return workspaces.flatMap(({ name }): Problem[] => {
    const connecting = snapshot
      .fileStates()
      .filter(({ workspace, result }) => workspace === name && result?.remoteHosts);
    const hosts = new Set(connecting.flatMap(({ result }) => result?.remoteHosts ?? []));
    const [first, ...more] = new Set(connecting.map(({ file }) => file));
    if (first === undefined) return [];
    const files =
      more.length > 0 ? `${first} and ${more.length} more test files connect` : `${first} connects`;
    return [
      {
        kind: 'remote-connection',
        reason: clipReason(
          `${files} to another machine: ${[...hosts].join(', ')}. Mutants and named defects run with that connection, and Redproof cannot guard or undo what they send.`,
        ),
        next: 'Point the tests at a server that you can throw away before you use `check`, `prove` or `mutate`.',
        workspace: name,
      },
    ];
  });
}
