// Builds the entry of each test in the answer of `verify`.
import type { Target } from '../experiment/engine.ts';
import type { TestJudgement } from '../judge/fix.ts';
import type { ErrorFacts, TestFacts } from '../model/facts.ts';
import { failureOf, type Failure } from '../model/failure.ts';
import { clipReason } from '../model/reason.ts';
import { isUnder } from '../project/paths.ts';
import type { Comparison } from './comparison.ts';
import { absentIgnored } from './arms/working-tree.ts';
import { fileReason, testReason } from './reasons.ts';
import type { VerifiedTest } from './result.ts';
import type { SelectedFile } from './change/selection.ts';
import type { FileComparison } from './file-comparison.ts';

export function testRow(
  comparison: Comparison,
  compared: FileComparison,
  { name, occurrence, line }: Pick<TestFacts, 'name' | 'occurrence' | 'line'>,
  judgement: TestJudgement,
  changed: boolean,
): VerifiedTest {
  const { verdict, code, evidence = null, bridged, error } = judgement;
  const reason = testReason(judgement, {
    lacking: compared.missingAt(line),
    fetch: code === 'not-fetched' ? compared.unfetched()?.fetch : undefined,
    ignored: code === 'red-on-fix' ? ignoredFileFor(comparison, compared, judgement) : undefined,
  });
  return {
    ...compared.target.file,
    name,
    occurrence,
    line,
    verdict,
    reasonCode: code,
    reason: clipReason(comparison.arms.withoutPaths(reason)),
    evidence,
    changed,
    bridged,
    launch: launchOf(compared.target),
    failure: error && failureIn(comparison, error),
  };
}

/** The entry of a file that declared no tests on the fix. */
export function loadFailureRow(
  comparison: Comparison,
  selected: SelectedFile,
  compared: FileComparison,
): VerifiedTest {
  const { errors, ending } = compared.first;
  if (errors.length === 0 && ending.kind === 'finished')
    return { ...fileRow(selected, { code: 'no-tests-in-file' }), ...compared.target.file };
  const unfetched = compared.unfetched();
  const judgement: TestJudgement = {
    verdict: 'inconclusive',
    code: 'red-on-fix',
    bridged: false,
    error: errors[0] ?? (ending.kind === 'crashed' ? deathOf(ending.detail) : undefined),
    detail: 'load-failed',
    ...(unfetched && { code: 'not-fetched', detail: unfetched.file }),
  };
  return testRow(
    comparison,
    compared,
    { name: [], occurrence: 1 },
    judgement,
    selected.changed !== undefined,
  );
}

function deathOf(message: string): ErrorFacts {
  return { kind: 'unknown', phase: 'load', names: [], message, frames: [] };
}

export function fileRow(
  { file, workspace, changed }: SelectedFile,
  { code, refusal }: NonNullable<SelectedFile['problem']>,
): VerifiedTest {
  return {
    workspace,
    project: '',
    file,
    name: [],
    occurrence: 1,
    verdict: 'inconclusive',
    reasonCode: code,
    reason: clipReason(fileReason(code, refusal)),
    evidence: null,
    changed: changed !== undefined,
    bridged: false,
  };
}

/**
 * Finds an ignored file whose absence from the arm may explain a failure. A file that the run
 * looked for is preferred.
 */
function ignoredFileFor(
  { fix, locations: { live }, context }: Comparison,
  compared: FileComparison,
  { error, detail }: TestJudgement,
): { file: string; certain: boolean } | undefined {
  const absent = absentIgnored(live, context.root, fix.root);
  const sought = compared.first.inputs.absent;
  const wanted = absent.find((file) => sought.some((path) => isUnder(file, path)));
  if (wanted) return { file: wanted, certain: true };
  const notFound =
    detail === 'load-failed' ||
    /ENOENT|NOT_FOUND/.test(error?.code ?? '') ||
    compared.first.inputs.commands.length > 0;
  return notFound && absent[0] ? { file: absent[0], certain: false } : undefined;
}

function failureIn({ arms }: Comparison, error: ErrorFacts): Failure {
  return { ...failureOf(error), message: clipReason(arms.withoutPaths(error.message)) };
}

/** The variables that a report may show. Others may come from an env file and be secret. */
const TELLING_VARIABLE = /^(?:TZ|LANG|LC_\w+|NODE_ENV)$/;

function launchOf({ workspace: { launches }, launch }: Target): string | undefined {
  if (launches.length < 2) return undefined;
  const variables = Object.entries(launch.env)
    .filter(([name]) => TELLING_VARIABLE.test(name))
    .map(([name, value]) => `${name}=${value}`);
  if (!launches.includes(launch)) return `${variables.join(' ')}, which the test script sets for other files`;
  return [`launch ${launches.indexOf(launch) + 1} of ${launches.length}`, ...variables].join(' ');
}
