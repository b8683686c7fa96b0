// Runs canaries, which are tiny tests with known outcomes, to check that Redproof reads the project's
// installed runner correctly.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { Refusal, type RefusalCode } from '../model/refusal.ts';
import type { Unread } from '../model/slow-way.ts';
import { buildDigest } from '../process/entry.ts';
import { scratchFolder } from '../process/scratch.ts';
import { withPnp } from '../project/plug-and-play.ts';
import type { Canary, Runner, RunnerInstall, Session, SessionOptions } from '../runners/contract.ts';
import { hasAgreed, misreadingOf, rememberAgreement } from '../runners/shared/canary-checks.ts';
import { DEFAULT_TIMEOUT_MS, firstRunLimit } from './limits.ts';

/** A canary whose outcome was not the known one. */
export interface Misreading {
  text: string;
  /** `results`: not even passing and failing are told apart, or the mutation was not applied. */
  spoils: Unread | 'results';
}

/** One way to open the sessions of a runner. */
export interface Way {
  runner: Runner;
  way: 'fast' | 'slow';
  open: (options: SessionOptions) => Promise<Session>;
}

/** The outcomes that show a test to have passed or not to have run. Any other is a failure of some kind. */
const NO_FAILURE = new Set(['passed', 'skipped', 'missing']);
/** The refusals which say that this way does not work with the install. */
const UNFIT = new Set<RefusalCode>(['config-failed', 'executor-lost']);

/** The checks under way or done, by command, so that two arms with one install check it once. */
const checks = new WeakMap<AbortSignal, Map<string, Promise<Misreading[]>>>();

/** What Redproof reads wrongly from an install. Agreement is remembered for the user; disagreement never is. */
export function misreadingsOf(way: Way, options: SessionOptions): Promise<Misreading[]> {
  const { install, signal } = options;
  const known = checks.get(signal) ?? new Map<string, Promise<Misreading[]>>();
  checks.set(signal, known);
  const key = `${way.runner.openSlowly ? way.way : ''} ${install.folder}`;
  const check = known.get(key) ?? checkOnce(way, options);
  known.set(key, check);
  return check;
}

async function checkOnce(
  { runner, way, open }: Way,
  { install, signal }: SessionOptions,
): Promise<Misreading[]> {
  const digest = digestOf(install, way);
  if (hasAgreed(digest)) return [];
  const scratch = scratchFolder('canaries');
  let session: Session | undefined;
  try {
    const { launch, checks: canaries } = runner.writeCanaries(scratch.path, install);
    const opened = (session = await open({
      root: scratch.path,
      workspace: { name: '.', runner: runner.name, launches: [launch], configOnly: false },
      launch,
      install,
      env: withPnp({}, install.pnpFolder),
      record: way === 'fast',
      limitMs: DEFAULT_TIMEOUT_MS,
      signal,
    }));
    const found = (await Promise.all(canaries.map((canary) => misreadings(opened, canary)))).flat();
    if (found.length === 0) rememberAgreement(digest);
    return found;
  } catch (error) {
    if (!(error instanceof Refusal && UNFIT.has(error.code)) || signal.aborted) throw error;
    return [{ text: `the canaries do not run: ${error.message.split('\n')[0]}`, spoils: 'results' }];
  } finally {
    await session?.close();
    scratch.remove();
  }
}

async function misreadings(session: Session, { file, mutation, outcomes }: Canary): Promise<Misreading[]> {
  const target = session.testFiles.find((candidate) => candidate.file === file);
  if (!target) return [{ text: `it does not collect the canary ${file}`, spoils: 'results' }];
  const worker = session.worker();
  const request = { file: target, limit: firstRunLimit(DEFAULT_TIMEOUT_MS) };
  const control = await worker.run({ ...request, variant: [] });
  const mutated = await worker.run({ ...request, variant: [mutation] });
  worker.close();

  const found = Object.entries(outcomes).flatMap(([title, expected]): Misreading[] => {
    const misread = misreadingOf(title, expected, { control, mutated, source: mutation.file });
    if (!misread) return [];
    const { read, wanted, text } = misread;
    if (NO_FAILURE.has(read) || NO_FAILURE.has(wanted)) return [{ text, spoils: 'results' }];
    return [{ text, spoils: read === 'assertion' ? 'all' : 'exceptions' }];
  });
  return mutated.applied.includes(mutation.file)
    ? found
    : [...found, { text: `the canary ${file} did not load its mutation`, spoils: 'results' }];
}

function digestOf(install: RunnerInstall, way: Way['way']): string {
  const hash = createHash('sha1').update(
    [buildDigest(), process.version, process.platform, process.arch, way, install.label].join(' '),
  );
  for (const path of install.contents()) hash.update(readFileSync(path));
  return hash.digest('hex');
}
