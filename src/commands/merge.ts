// The `merge` command: joins the answers of shards into the answer for the whole work.
import { existsSync, readFileSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import * as v from 'valibot';
import { totalsOf as defectTotals } from '../defects/tally.ts';
import { tallyAudit } from '../fixes/audit/tally.ts';
import { noTests } from '../freshness/results/no-tests.ts';
import { omissionNotes } from '../freshness/results/omissions.ts';
import { distinct } from '../model/distinct.ts';
import { Refusal } from '../model/refusal.ts';
import { totalsOf as mutantTotals } from '../mutants/mutate.ts';
import type { AuditAnswer } from './audit.ts';
import type { MutateAnswer } from './mutate.ts';
import type { ProveAnswer } from './prove.ts';
import type { RunAnswer } from './run.ts';

export interface MergeOptions {
  /** The JSON that each shard wrote with `--out`. A name may be a pattern, since cmd and PowerShell expand none. */
  files: string[];
  cwd?: string;
}

type Sharded = RunAnswer | ProveAnswer | MutateAnswer | AuditAnswer;
type Merged<Of extends Sharded> = Of extends unknown
  ? Omit<Of, 'command'> & { command: 'merge'; merged: Of['command'] }
  : never;

/** The document that the command would have given without shards, with its name under `merged`. */
export type MergeAnswer = Merged<Sharded>;

const list = v.array(v.looseObject({}));
const common = {
  schemaVersion: v.literal(1),
  ok: v.literal(true),
  shard: v.object({ index: v.number(), count: v.number(), work: v.string() }),
};
const shape = v.variant('command', [
  v.looseObject({
    ...common,
    command: v.literal('run'),
    gates: v.boolean(),
    counts: v.looseObject({}),
    failures: list,
    problems: list,
  }),
  v.looseObject({ ...common, command: v.literal('prove'), defects: list, gaps: list }),
  v.looseObject({ ...common, command: v.literal('mutate'), mutants: list, red: list }),
  v.looseObject({ ...common, command: v.literal('audit'), commits: list }),
]);

/** Joins the answers of all the shards of one command. Throws a `Refusal` for one that is missing, repeated or of other work. */
export async function merge({ files, cwd = '.' }: MergeOptions): Promise<MergeAnswer> {
  const shards = files
    .flatMap((given) => matching(given, cwd))
    .map((file) => ({ file, answer: readShard(file, cwd) }));
  const [first] = shards;
  if (!first) throw new Refusal('usage', 'No file was given.', 'Name the --out file of each shard.');
  const workOf = ({ command, shard }: Sharded): string =>
    JSON.stringify([command, shard?.count, shard?.work]);
  const other = shards.find(({ answer }) => workOf(answer) !== workOf(first.answer));
  if (other)
    throw new Refusal(
      'mismatched-shard',
      `${other.file} and ${first.file} are not shards of the same work.`,
      'Run every shard with the same command, options, commit and count.',
    );
  const count = first.answer.shard?.count ?? 0;
  const parts = Array.from({ length: count }, (_, at) => {
    const [one, again] = shards.filter(({ answer }) => answer.shard?.index === at + 1);
    if (one && again)
      throw new Refusal(
        'repeated-shard',
        `${one.file} and ${again.file} are both shard ${at + 1}/${count}.`,
        'Give each shard once.',
      );
    if (!one)
      throw new Refusal(
        'missing-shard',
        `Shard ${at + 1}/${count} is missing.`,
        'Run it, and give its --out file too.',
      );
    return one.answer;
  });
  return { ...joined(parts), command: 'merge', merged: first.answer.command, shard: null } as MergeAnswer;
}

/** The same document under the name of the command that was sharded. */
export function unmerged({ merged, ...answer }: MergeAnswer): Sharded {
  return { ...answer, command: merged } as Sharded;
}

function matching(given: string, cwd: string): string[] {
  if (existsSync(resolve(cwd, given))) return [given];
  const found = globSync(given.replaceAll(sep, '/'), { cwd, expandDirectories: false }).toSorted();
  return found.length > 0 ? found : [given];
}

function readShard(file: string, cwd: string): Sharded {
  try {
    return v.parse(shape, JSON.parse(readFileSync(resolve(cwd, file), 'utf8'))) as unknown as Sharded;
  } catch {
    throw new Refusal(
      'bad-shard',
      `${file} cannot be read, or is not the JSON answer of a shard.`,
      'Write it with --shard K/N --out FILE.json, and check that the shard answered.',
    );
  }
}

function joined(parts: Sharded[]): Sharded {
  const [first] = parts as [Sharded];
  if (first.command === 'audit') {
    const commits = (parts as AuditAnswer[])
      .flatMap((part) => part.commits)
      .toSorted((a, b) => Date.parse(b.date) - Date.parse(a.date));
    return { ...first, ...tallyAudit(commits), commits };
  }
  const { shard: _shard, ...filter } = first.filter ?? {};
  const filtered = Object.keys(filter).some((name) => name !== 'outOfScope');
  const whole = {
    ...first,
    filtered,
    filter: filtered ? filter : null,
    executed: sum(parts as RunAnswer[], ({ executed }) => executed),
  };
  if (first.command === 'run') return { ...(whole as RunAnswer), ...joinedRuns(parts as RunAnswer[]) };
  if (first.command === 'prove') {
    const proofs = parts as ProveAnswer[];
    const defects = proofs.flatMap((part) => part.defects);
    return {
      ...(whole as ProveAnswer),
      ...defectTotals(defects),
      defects,
      eligible: sum(proofs, ({ eligible }) => eligible),
      gaps: distinctAmong(proofs, ({ gaps }) => gaps),
    };
  }
  const tried = parts as MutateAnswer[];
  const mutants = tried
    .flatMap((part) => part.mutants)
    .toSorted((a, b) =>
      a.file === b.file ? a.line - b.line || a.column - b.column : a.file < b.file ? -1 : 1,
    );
  const red = distinctAmong(tried, (part) => part.red);
  return {
    ...(whole as MutateAnswer),
    ...mutantTotals(mutants, red),
    mutants,
    red,
    problems: distinctAmong(tried, ({ problems }) => problems),
  };
}

function joinedRuns(runs: RunAnswer[]): Partial<RunAnswer> {
  const added = <Counts extends Record<string, number>>(of: (run: RunAnswer) => Counts): Counts =>
    Object.fromEntries(
      Object.keys(of(runs[0] as RunAnswer)).map((name) => [name, sum(runs, (run) => of(run)[name] ?? 0)]),
    ) as Counts;
  const counts = {
    states: added((run) => run.counts.states),
    freshness: added((run) => run.counts.freshness),
    files: sum(runs, (run) => run.counts.files),
  };
  const [first] = runs as [RunAnswer];
  const problems = distinctAmong(runs, (run) => run.problems);
  // One shard may be empty, so only the total can show that no test ran.
  const ranNoTest = counts.states.passed === 0 && !first.filter?.failed && !runs.some((run) => run.gates);
  if (ranNoTest)
    problems.push(
      noTests('.', 'No test ran in any shard.', 'Run `redproof run` without --shard to see why.'),
    );
  const notCollected = (first.notCollected ?? []).filter((file) =>
    runs.every((run) => run.notCollected?.includes(file)),
  );
  const gates = ranNoTest || runs.some((run) => run.gates);
  return {
    counts,
    gates,
    problems,
    passing: !gates && problems.length === 0 && counts.states.passed > 0,
    failures: runs.flatMap((run) => run.failures),
    notCurrent: runs.flatMap((run) => run.notCurrent),
    tests: runs.every(({ tests }) => tests) ? runs.flatMap(({ tests = [] }) => tests) : undefined,
    warnings: [
      ...omissionNotes({ notCollected, notFollowed: [] }),
      ...distinctAmong(runs, (run) => run.warnings).filter(({ kind }) => kind !== 'not-collected'),
    ],
    // A file counts as not collected only if every shard says so. Shards from an earlier version
    // lack these members.
    notCollected,
    notFollowed: first.notFollowed ?? [],
    skippedSuites: distinctAmong(runs, (run) => run.skippedSuites ?? []),
    leftOut: {
      ...added((run) => run.leftOut),
      notCollected: first.leftOut.notCollected ?? 0,
      notFollowed: first.leftOut.notFollowed ?? 0,
    },
  };
}

function sum<Part>(parts: readonly Part[], count: (part: Part) => number): number {
  return parts.reduce((total, part) => total + count(part), 0);
}

function distinctAmong<Part, Item>(parts: readonly Part[], items: (part: Part) => Item[]): Item[] {
  return distinct(parts.flatMap(items));
}
