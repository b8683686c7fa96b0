// Runs canaries, which are tiny tests with known outcomes, to check that Redproof reads the project's
// installed runner correctly.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../model/refusal.ts';
import { buildDigest } from '../process/entry.ts';
import { scratchFolder } from '../process/scratch.ts';
import { userCacheFolder } from '../process/user-cache.ts';
import type { Canary, Runner, RunnerInstall, Session } from '../runners/contract.ts';
import { DEFAULT_TIMEOUT_MS, firstRunLimit } from './limits.ts';
import { outcomeOf, PLAIN_RULES } from '../judge/outcome.ts';

/** The checks under way or done, by command, so that two arms with one install check it once. */
const checks = new WeakMap<AbortSignal, Map<string, Promise<void>>>();

/**
 * Throws a `Refusal` unless Redproof reads each known kind of failure correctly from this install.
 * Agreement is remembered for the user; disagreement never is.
 */
export function checkCanaries(
  runner: Runner,
  install: RunnerInstall,
  id: string,
  signal: AbortSignal,
): Promise<void> {
  const byInstall = checks.get(signal) ?? new Map<string, Promise<void>>();
  checks.set(signal, byInstall);
  const check = byInstall.get(install.folder) ?? checkOnce(runner, install, id, signal);
  byInstall.set(install.folder, check);
  return check;
}

async function checkOnce(
  runner: Runner,
  install: RunnerInstall,
  id: string,
  signal: AbortSignal,
): Promise<void> {
  const marker = join(userCacheFolder(), 'canaries', digestOf(install));
  if (existsSync(marker)) return;
  const scratch = scratchFolder('canaries');
  let session: Session | undefined;
  try {
    const { launch, checks: canaries } = runner.writeCanaries(scratch.path, install);
    const workspace = { name: '.', runner: id, launches: [launch], configOnly: false };
    const options = {
      root: scratch.path,
      workspace,
      launch,
      install,
      env: {},
      record: true,
      limitMs: DEFAULT_TIMEOUT_MS,
      signal,
    };
    const opened = (session = await runner.open(options));
    const [misread] = (await Promise.all(canaries.map((canary) => misreadings(opened, canary)))).flat();
    if (misread) {
      throw new Refusal(
        'canary-disagreed',
        `Redproof misreads ${install.label} under Node ${process.versions.node}: ${misread}.`,
        'Its verdicts could be wrong, so it gives none. Update Redproof, or use another version of the runner.',
      );
    }
  } finally {
    await session?.close();
    scratch.remove();
  }
  remember(marker);
}

async function misreadings(session: Session, { file, mutation, outcomes }: Canary): Promise<string[]> {
  const target = session.testFiles.find((candidate) => candidate.file === file);
  if (!target) return [`it does not collect the canary ${file}`];
  const worker = session.worker();
  const request = { file: target, limit: firstRunLimit(DEFAULT_TIMEOUT_MS) };
  const control = await worker.run({ ...request, variant: [] });
  const mutated = await worker.run({ ...request, variant: [mutation] });
  worker.close();

  const rules = { ...PLAIN_RULES, underTest: [mutation.file] };
  const found = Object.entries(outcomes).flatMap(([title, expected]) => {
    const name = { name: title.split(' > '), occurrence: 1 };
    const before = outcomeOf(control, name, rules);
    const after = outcomeOf(mutated, name, rules, before.test);
    const [read, wanted] = before.kind === 'passed' ? [after, expected] : [before, 'passed'];
    const detail = read.error ? ` (${read.error.message.split('\n')[0]})` : '';
    return read.kind === wanted
      ? []
      : [`the canary "${title}" reads as ${read.kind}${detail}, not as ${wanted}`];
  });
  return mutated.applied.includes(mutation.file)
    ? found
    : [...found, `the canary ${file} did not load its mutation`];
}

function digestOf(install: RunnerInstall): string {
  const hash = createHash('sha1').update(
    [buildDigest(), process.version, process.platform, process.arch].join(' '),
  );
  for (const path of install.contents()) hash.update(readFileSync(path));
  return hash.digest('hex');
}

function remember(marker: string): void {
  try {
    mkdirSync(dirname(marker), { recursive: true });
    writeFileSync(marker, '');
  } catch {
    // Without a cache the canaries run again next time.
  }
}
