// Puts what `check` found into short sentences, the most important first. Every format leads with these.
import type { CheckAnswer } from '../commands/check.ts';
import { noticedIn } from '../model/noticed.ts';
import type { ChangeKind } from '../review/change-kind.ts';
import type { Unexecuted } from '../review/result.ts';
import { defectsHeadline } from './terminal/defects.ts';
import { omissionsSentence, resultsHeadline } from './terminal/results.ts';
import { counted } from './words.ts';

export interface Finding {
  tone: 'bad' | 'warn' | 'good';
  sentence: string;
}

/** What a finding is about. */
export type Topic = 'old-code' | 'lost-kills' | 'unexecuted' | 'survivors' | 'changed-tests';

const OF_A_FEATURE: readonly Topic[] = ['unexecuted', 'survivors', 'lost-kills', 'changed-tests', 'old-code'];
const ORDER: Record<ChangeKind, readonly Topic[]> = {
  fix: ['old-code', 'lost-kills', 'unexecuted', 'survivors', 'changed-tests'],
  feature: OF_A_FEATURE,
  refactoring: OF_A_FEATURE,
  tests: ['lost-kills', 'changed-tests', 'unexecuted', 'survivors', 'old-code'],
  other: ['lost-kills', 'unexecuted', 'survivors', 'changed-tests', 'old-code'],
};
const TONES: readonly Finding['tone'][] = ['bad', 'warn', 'good'];

/** The order in which a report takes up the topics. */
export function topicsOf({ kind }: CheckAnswer): readonly Topic[] {
  return ORDER[kind ?? 'other'];
}

/** The first finding is the headline. */
export function checkFindings(report: CheckAnswer): [Finding, ...Finding[]] {
  const { run, prove, unanswered, kind } = report;
  const byTopic = topicsOf(report).map((topic) => TOPICS[topic](report).filter((one) => !!one));
  const urgent = [
    run && !run.passing && bad(resultsHeadline(run)),
    !run && bad('The tests were not run.'),
    prove && !prove.verified && bad(defectsHeadline(prove)),
    unanswered.includes('prove') && bad('The named defects were not proven.'),
  ];
  // A fix leads with what its tests do on the old code, be that good or bad.
  const lead = kind === 'fix' ? (byTopic.shift() ?? []) : [];
  const omissions = run?.passing ? omissionsSentence(run).trim() : '';
  const passing = good(`The tests pass.${omissions && ` ${omissions}`}`);
  const rest = [
    ...byTopic.flat(),
    ...(run?.passing ? [omissions ? { ...passing, tone: 'warn' as const } : passing] : []),
  ];
  const [first = passing, ...others] = [
    ...urgent.filter((one) => !!one),
    ...lead,
    ...rest.toSorted((a, b) => TONES.indexOf(a.tone) - TONES.indexOf(b.tone)),
  ];
  return [first, ...others];
}

/** Joins statements that follow each other, line by line. */
export function unexecutedRuns(statements: readonly Unexecuted[]): Unexecuted[] {
  const runs: Unexecuted[] = [];
  for (const statement of statements) {
    const last = runs.at(-1);
    if (last?.file === statement.file && statement.line <= last.endLine + 1)
      last.endLine = Math.max(last.endLine, statement.endLine);
    else runs.push({ ...statement });
  }
  return runs;
}

const TOPICS: Record<Topic, (report: CheckAnswer) => (Finding | false | null | undefined)[]> = {
  'old-code': (report) => [
    report.kind === 'fix' ? ofFix(report) : ofOtherChange(report),
    countOf(
      report.verify?.hunks,
      ({ state }) => state === 'loose',
      (count) =>
        bad(`No test fails when ${count === 1 ? 'one hunk is' : `any one of ${count} hunks is`} undone.`),
    ),
  ],
  'lost-kills': ({ lostKills, lostKillsInDoubt: doubt }) => [
    lostKills.length > 0 &&
      bad(
        `The tests got weaker: they no longer notice ${counted(lostKills.length, 'mutant')} that they killed before.`,
      ),
    doubt &&
      warn(
        `It is not known whether ${lostKills.length > 0 ? 'more' : 'any'} kills were lost. ${doubt.reason}`,
      ),
  ],
  unexecuted: ({ unexecuted }) => [
    unexecuted.length > 0 && bad(`No test executes ${counted(unexecuted.length, 'changed statement')}.`),
  ],
  survivors({ mutate, unanswered, unexecuted }) {
    if (!mutate) return [unanswered.includes('mutate') && warn('The changed lines were not mutated.')];
    const { counts, left, red, score } = mutate;
    const unreached = unexecuted.length === 0 ? counts['not-reached'] : 0;
    const noticed = noticedIn(counts);
    return [
      red.length > 0 && bad(`${counted(red.length, 'test is', 'tests are')} red when run for the mutants.`),
      counts.survived > 0 &&
        bad(`The tests miss ${counted(counts.survived, 'mutant')} of the changed lines.`),
      unreached > 0 && bad(`No test reaches ${counted(unreached, 'mutant')} of the changed lines.`),
      counts.error > left &&
        warn(`${counted(counts.error - left, 'mutant has', 'mutants have')} no verdict.`),
      left > 0 && warn(`${counted(left, 'mutant was', 'mutants were')} not tried before the time ran out.`),
      score === 1 &&
        counts.error === 0 &&
        good(
          `The tests notice ${['the one mutant', 'both mutants'][noticed - 1] ?? `all ${noticed} mutants`} of the changed lines.`,
        ),
    ];
  },
  'changed-tests': ({ changedTests: tests }) => [
    countOf(
      tests,
      ({ state }) => state === 'kills-nothing',
      (count) => bad(`${counted(count, 'new or edited test kills', 'new or edited tests kill')} no mutant.`),
    ),
    countOf(
      tests,
      ({ reasonCode }) => reasonCode === 'only-exceptions',
      (count) =>
        warn(
          `${counted(count, 'new or edited test fails', 'new or edited tests fail')} only when the code throws.`,
        ),
    ),
    countOf(
      tests,
      ({ state }) => state === 'unknown',
      (count) => warn(`${counted(count, 'new or edited test has', 'new or edited tests have')} no verdict.`),
    ),
    tests.length > 0 &&
      tests.every(({ reasonCode }) => reasonCode === 'assertion') &&
      good(
        `${tests.length === 1 ? 'The new or edited test' : `Each of the ${tests.length} new or edited tests`} kills a mutant.`,
      ),
  ],
};

function ofFix({ verify }: CheckAnswer): Finding | undefined {
  if (verify?.verdict === 'caught') return good('The tests would have caught the bug.');
  if (verify?.verdict === 'blind') return bad('The tests would not have caught the bug.');
  if (verify?.reasonCode === 'no-tests') return bad('The fix comes with no test.');
  return verify?.verdict === 'skipped'
    ? undefined
    : warn('It is not known whether the tests would have caught the bug.');
}

function ofOtherChange({ verify, kind }: CheckAnswer): Finding | undefined {
  if (verify?.verdict === 'flaky') return warn('Repeated runs of a test disagree.');
  if (kind === 'refactoring')
    return verify?.verdict === 'caught' ? warn('The change alters behaviour that a test checks.') : undefined;
  if (verify?.verdict === 'blind') return warn('The new or edited tests also pass without the change.');
  return kind === 'other' && verify?.verdict === 'caught'
    ? good('The tests fail without the change.')
    : undefined;
}

/** The finding for the items that match, if any do. */
function countOf<Item>(
  items: readonly Item[] | undefined,
  matches: (item: Item) => boolean,
  findingFor: (count: number) => Finding,
): Finding | undefined {
  const count = items?.filter(matches).length ?? 0;
  return count > 0 ? findingFor(count) : undefined;
}

function bad(sentence: string): Finding {
  return { tone: 'bad', sentence };
}

function warn(sentence: string): Finding {
  return { tone: 'warn', sentence };
}

function good(sentence: string): Finding {
  return { tone: 'good', sentence };
}

/** The sections of a whole report in order: tests and named defects lead if something is wrong with them, and otherwise end it. */
export function inReportOrder<Section>(
  answer: CheckAnswer,
  { tests, named, topics }: { tests: Section; named: Section; topics: Record<Topic, Section> },
): Section[] {
  const { run, prove } = answer;
  return [
    ...(run?.passing ? [] : [tests]),
    ...(prove?.verified ? [] : [named]),
    ...topicsOf(answer).map((topic) => topics[topic]),
    ...(run?.passing ? [tests] : []),
    ...(prove?.verified ? [named] : []),
  ];
}
