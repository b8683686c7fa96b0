// Opens a session in the fastest way in which the canaries show that Redproof reads the install correctly.
import type { ErrorFacts, RunFacts } from '../model/facts.ts';
import { Refusal } from '../model/refusal.ts';
import type { SlowWay, Unread } from '../model/slow-way.ts';
import type { Runner, RunnerInstall, Session, SessionOptions, Worker } from '../runners/contract.ts';
import { misreadingsOf, type Misreading } from './canaries.ts';

/**
 * Throws a `Refusal` if the config does not load, or if no way gives honest answers.
 * `acceptsReport` allows a session that only reads the runner's own report.
 */
export async function openTrusted(
  runner: Runner,
  options: SessionOptions,
  acceptsReport: boolean,
): Promise<Session> {
  const { install, workspace } = options;
  const { label, needs } = install;
  if (needs !== undefined) {
    if (acceptsReport && runner.openReport) return runner.openReport(options);
    throw new Refusal(
      'unsupported-version',
      `${label} in workspace ${workspace.name} is too old for anything but \`verify\` and \`audit\`.`,
      `Use ${needs}.`,
    );
  }

  let cause = knownCauseOf(install);
  if (!cause) {
    const { opened, misreadings } = await tryWay(runner, 'fast', options);
    const [first] = misreadings;
    if (!first) return opened;
    await opened.then((session) => session.close(), ignore);
    cause = { code: 'canary-disagreed', misreading: first.text };
  }

  const { opened, misreadings } = await tryWay(runner, 'slow', options);
  const fatal = misreadings.find(({ spoils }) => spoils === 'results');
  if (!fatal) return withSlowWay(await opened, { install: label, cause, unread: unreadBy(misreadings) });
  await opened.then((session) => session.close(), ignore);
  if (acceptsReport && runner.openReport) return runner.openReport(options);
  throw new Refusal(
    'canary-disagreed',
    `Redproof misreads ${label} under Node ${process.versions.node}: ${fatal.text}.`,
    'Its verdicts could be wrong, so it gives none. Update Redproof, or use another version of the runner.',
  );
}

function knownCauseOf({ fastNeeds, pnpFolder }: RunnerInstall): SlowWay['cause'] | undefined {
  if (pnpFolder !== undefined) return { code: 'plug-and-play' };
  return fastNeeds === undefined ? undefined : { code: 'old-version', needs: fastNeeds };
}

function ignore(): void {}

/** The config loads while the canaries run. */
async function tryWay(
  runner: Runner,
  way: 'fast' | 'slow',
  options: SessionOptions,
): Promise<{ opened: Promise<Session>; misreadings: Misreading[] }> {
  const open = (given: SessionOptions): Promise<Session> =>
    way === 'slow' && runner.openSlowly ? runner.openSlowly(given) : runner.open(given);
  const opened = open(way === 'slow' ? { ...options, record: false } : options);
  opened.catch(ignore);
  try {
    return { opened, misreadings: await misreadingsOf({ runner, way, open }, options) };
  } catch (error) {
    await opened.then((session) => session.close(), ignore);
    throw error;
  }
}

function unreadBy(misreadings: readonly Misreading[]): Unread | undefined {
  if (misreadings.some(({ spoils }) => spoils === 'all')) return 'all';
  return misreadings.length > 0 ? 'exceptions' : undefined;
}

/** Takes away the kinds of error that the canaries showed to be unreliable, so that no verdict rests on them. */
function withSlowWay(session: Session, slowWay: SlowWay): Session {
  const { unread } = slowWay;
  const doubted = (error: ErrorFacts): ErrorFacts =>
    unread === 'all' || error.kind === 'thrown' ? { ...error, kind: 'unknown', names: [] } : error;
  const withDoubts = (facts: RunFacts): RunFacts => ({
    ...facts,
    tests: facts.tests.map((test) => ({ ...test, errors: test.errors.map(doubted) })),
  });
  const worker = (): Worker => {
    const inner = session.worker();
    return { run: async (request) => withDoubts(await inner.run(request)), close: () => inner.close() };
  };
  return { ...session, slowWay, keepsBodiesLocal: false, ...(unread && { worker }) };
}
