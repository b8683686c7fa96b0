// Reduces an answer to a headline, counts and a list of one-line findings, for agents that have little room.
import type { AcceptAnswer } from '../commands/accept.ts';
import type { CheckAnswer } from '../commands/check.ts';
import type { DefectsAnswer } from '../commands/defects.ts';
import type { MutateAnswer } from '../commands/mutate.ts';
import type { ProveAnswer } from '../commands/prove.ts';
import type { ResultsData } from '../commands/shared/results.ts';
import type { WhyAnswer } from '../commands/why.ts';
import type { VerifyResult } from '../fixes/result.ts';
import { checkFindings, topicsOf, unexecutedRuns, type Topic } from './check-findings.ts';
import { failureLine } from './failure-line.ts';
import { sectionsOf } from './sections.ts';
import { acceptText } from './terminal/accept.ts';
import {
  repairsHeadline,
  savedLines,
  TRY_A_DEFECT,
  unprovenHeadline,
  unprovenWords,
} from './terminal/defects-upkeep.ts';
import { defectsHeadline } from './terminal/defects.ts';
import { changeOf, mutantsHeadline, survivorsOf } from './terminal/mutants.ts';
import { resultsHeadline } from './terminal/results.ts';
import { NEXT_STEPS, notableTests } from './terminal/review.ts';
import { PLAIN } from './terminal/style.ts';
import { nextStepOf } from './terminal/verify.ts';
import { whyText } from './terminal/why.ts';
import { rowsOf } from './verify-rows.ts';
import { spellLines, testTitle } from './words.ts';

export interface Brief {
  headline: string;
  /** Without those that are zero. */
  counts: Record<string, number>;
  /** The most important first. */
  findings: BriefFinding[];
  next?: string;
}

export interface BriefFinding {
  kind: string;
  /** Of a mutant or a named defect. */
  id?: string;
  text: string;
}

export function briefResults(results: ResultsData): Brief {
  const { counts, failures, problems, notCurrent, warnings } = results;
  return {
    headline: resultsHeadline(results),
    counts: nonZero({ ...counts.states, stale: counts.freshness.stale, unknown: counts.freshness.unknown }),
    findings: [
      ...failures.map((failure) => ({ kind: 'failed', text: failureLine(failure) })),
      ...notesOf(problems),
      ...notCurrent.map(({ file, freshness, causes }) => ({
        kind: freshness,
        text: `${file}: ${causes[0] ?? 'it has not been run'}`,
      })),
      ...notesOf(warnings),
    ],
    next:
      failures.length > 0
        ? 'Mend the failing tests, and run `redproof run`.'
        : notCurrent.length > 0
          ? 'Run `redproof run`.'
          : undefined,
  };
}

export function briefDefects(report: ProveAnswer | DefectsAnswer): Brief {
  const { repairs, unproven } = report.command === 'defects' ? report : {};
  const saved = report.command === 'prove' ? report.saved : undefined;
  const open = report.defects.filter(
    ({ state, freshness }) => state !== 'detected' || freshness !== 'current',
  );
  const leads = [
    repairs && repairsHeadline(repairs),
    unproven ? unprovenHeadline(unproven) : defectsHeadline(report),
  ];
  const isBroken = report.counts['anchor-missing'] > 0 && !repairs;
  return {
    headline: leads.filter(Boolean).join(' '),
    counts: nonZero(report.counts),
    findings: [
      ...(repairs ?? []).map(({ id, repaired, reason, after }) => ({
        kind: repaired ? 'repaired' : 'not-repaired',
        id,
        text: `${reason} ${after ? JSON.stringify(after) : ''}`,
      })),
      ...open.map(({ id, state, freshness, reason }) => ({
        kind: freshness === 'stale' ? freshness : state,
        id,
        text: reason,
      })),
      ...(saved ? savedLines(saved) : []).map((text) => ({ kind: 'saved', text })),
      ...(unproven?.code ?? []).map((code) => ({
        kind: 'unproven-code',
        text: `${spellLines(code)}: ${unprovenWords(code)}`,
      })),
      ...(unproven?.tests ?? []).map(({ file, name }) => ({
        kind: 'unnamed-test',
        text: testTitle([file, ...name]),
      })),
    ],
    next: unproven
      ? TRY_A_DEFECT
      : isBroken
        ? 'Run `redproof defects --repair`.'
        : open.length > 0
          ? 'Tighten each test or mend each definition, and run `redproof prove`.'
          : undefined,
  };
}

export function briefVerify(report: VerifyResult): Brief {
  const next = nextStepOf(report);
  return {
    headline: report.reason,
    counts: nonZero(report.counts),
    findings: [
      ...(report.hunks ?? []).flatMap(({ state, file, line }) =>
        state === 'loose'
          ? [{ kind: state, text: `${file}:${line}: no test fails when this hunk is undone.` }]
          : [],
      ),
      ...rowsOf(report.tests).map(({ verdict, file, name, reason, notes = [] }) => ({
        kind: verdict,
        text: [`${testTitle([file, ...name])}: ${reason}`, ...notes.map(({ text }) => text)].join(' '),
      })),
    ],
    next: next && `${next} Then run \`redproof verify\`.`,
  };
}

export function briefMutants(report: MutateAnswer): Brief {
  const { counts, mutants, red, left, filter } = report;
  const first = survivorsOf(report);
  const isShown = ({ state, reasonCode }: MutateAnswer['mutants'][number]): boolean =>
    filter?.ids !== undefined || state === 'not-reached' || (state === 'error' && reasonCode !== 'not-tried');
  const shown = new Set([...first, ...survivorsOf(report, true), ...mutants.filter(isShown)]);
  const steps = [
    counts.survived > 0 &&
      'Strengthen a test, and recheck its mutant with `redproof mutate --ids ID`. If no test could tell, run `redproof accept ID --equivalent --reason TEXT`.',
    filter?.ids && counts.killed > 0 && 'To keep a kill as a named defect, run `redproof accept ID`.',
    left > 0 && 'Run `redproof mutate` again to try the rest.',
  ];
  return {
    headline: mutantsHeadline(report),
    counts: nonZero({ ...counts, error: counts.error - left, 'not-tried': left }),
    findings: [
      ...red.map((test) => ({ kind: 'red', text: failureLine(test) })),
      ...[...shown].map((mutant) => ({
        kind: mutant.state,
        id: mutant.id,
        text: `${mutant.file}:${mutant.line} ${changeOf(mutant)}. ${mutant.reason}`,
      })),
      ...report.skipped.map(({ file, reason }) => ({ kind: 'skipped', text: `${file}: ${reason}` })),
      ...notesOf(report.problems),
    ],
    next: steps.filter(Boolean).join(' ') || undefined,
  };
}

export function briefCheck(report: CheckAnswer): Brief {
  const { run, prove, mutate, lostKills, unexecuted, changedTests } = report;
  const { verify } = sectionsOf(report);
  const [headline, ...others] = checkFindings(report);
  const part = (findings: BriefFinding[], next: string): Pick<Brief, 'findings' | 'next'> => ({
    findings,
    next: `${next} Then run \`redproof check\`.`,
  });
  const topics: Record<Topic, Pick<Brief, 'findings' | 'next'> | null | undefined> = {
    'old-code': verify && briefVerify(verify),
    'lost-kills': part(
      lostKills.map(({ id, file, line, test, ...mutant }) => ({
        kind: 'lost-kill',
        id,
        text: `${file}:${line} ${changeOf(mutant)} was killed by ${testTitle([test.file, ...test.name])}`,
      })),
      NEXT_STEPS.lostKills,
    ),
    unexecuted: part(
      unexecutedRuns(unexecuted).map((lines) => ({ kind: 'unexecuted', text: spellLines(lines) })),
      NEXT_STEPS.unexecuted,
    ),
    survivors: mutate && briefMutants(mutate),
    'changed-tests': part(
      notableTests(report).map(({ state, file, name, reason }) => ({
        kind: state,
        text: `${testTitle([file, ...name])}: ${reason}`,
      })),
      NEXT_STEPS.changedTests,
    ),
  };
  const tests = run && briefResults(run);
  const parts = [
    !run?.passing && tests,
    prove && briefDefects(prove),
    ...topicsOf(report).map((topic) => topics[topic]),
    run?.passing && tests,
  ]
    .filter((one) => !!one)
    .filter(({ findings }) => findings.length > 0);
  return {
    headline: [headline, ...others].map(({ sentence }) => sentence).join(' '),
    counts: nonZero({
      ...tests?.counts,
      ...(mutate && briefMutants(mutate).counts),
      'lost-kill': lostKills.length,
      unexecuted: unexecuted.length,
      'kills-nothing': changedTests.filter(({ state }) => state === 'kills-nothing').length,
    }),
    findings: parts.flatMap(({ findings }) => findings),
    next: parts.find(({ next }) => next)?.next,
  };
}

/** These answers are lists already. */
export function briefLines(report: WhyAnswer | AcceptAnswer): Brief {
  const text = report.command === 'why' ? whyText(report, PLAIN) : acceptText(report);
  const [headline = '', ...lines] = text.split('\n').filter(Boolean);
  return { headline, counts: {}, findings: lines.map((line) => ({ kind: report.command, text: line })) };
}

function notesOf(notes: readonly { kind: string; reason: string; next: string }[]): BriefFinding[] {
  return notes.map(({ kind, reason, next }) => ({ kind, text: `${reason.slice(0, 250)} ${next}` }));
}

function nonZero(counts: Record<string, number>): Record<string, number> {
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
}
