// The Markdown tables of lost kills, unexecuted statements and changed tests.
import type { Review } from '../../review/result.ts';
import { unexecutedRuns } from '../check-findings.ts';
import { oneALine, shortCode } from '../terminal/mutants.ts';
import { notableTests } from '../terminal/review.ts';
import { spellLines } from '../words.ts';
import { code, plain, table } from './markup.ts';

export function testCell(file: string, name: readonly string[]): string {
  return `${plain(name.join(' › ')) || 'The whole file'}<br>${code(file)}`;
}

export function changeCell(mutant: { old: string; new: string }): string {
  return `${code(shortCode(mutant.old))} → ${code(shortCode(mutant.new))}`;
}

export function lostKillsMarkdown({ lostKills }: Review, most: number): string {
  const rows = oneALine(lostKills).map((one) => [
    code(`${one.file}:${one.line}`),
    changeCell(one),
    testCell(one.test.file, one.test.name),
  ]);
  return table(['Lost kill', 'Change', 'Was killed by'], rows, most);
}

export function unexecutedMarkdown({ unexecuted }: Review, most: number): string {
  return table(
    ['No test executes'],
    unexecutedRuns(unexecuted).map((run) => [code(spellLines(run))]),
    most,
  );
}

export function changedTestsMarkdown(review: Review, most: number): string {
  const rows = notableTests(review).map(({ file, name, state, reason }) => [
    testCell(file, name),
    `**${state}**: ${plain(reason)}`,
  ]);
  return table(['New or edited test', 'State'], rows, most);
}
