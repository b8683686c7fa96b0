// The HTML report's tables of survivors, lost kills, unexecuted statements and changed tests.
import type { MutantResult } from '../../mutants/result.ts';
import type { LostKill, Review } from '../../review/result.ts';
import { unexecutedRuns } from '../check-findings.ts';
import { notableTests } from '../terminal/review.ts';
import { spellLines, counted } from '../words.ts';
import { badge, diff, html, prose, table, type Content } from './markup.ts';
import { testCell } from './proofs.ts';

const MOST_MUTANTS = 200;

export function survivorsTable(mutants: readonly MutantResult[]): Content {
  const survivors = mutants.filter(({ state }) => state === 'survived');
  return mutantsTable(['Survivor', 'What is missing'], survivors, ({ reason }) => prose(reason));
}

export function lostKillsTable({ lostKills }: Review): Content {
  return (
    lostKills.length > 0 && mutantsTable(['Mutant', 'Was killed by'], lostKills, ({ test }) => testCell(test))
  );
}

export function unexecutedTable({ unexecuted }: Review): Content {
  return table(
    ['Lines'],
    unexecutedRuns(unexecuted).map((run) => [html`<code>${spellLines(run)}</code>`]),
  );
}

export function changedTestsTable(review: Review): Content {
  const rows = notableTests(review).map((test) => [
    badge(test.state === 'kills-nothing' ? 'bad' : 'warn', test.state),
    testCell(test),
    prose(test.reason),
  ]);
  return table(['State', 'Test', 'Why'], rows);
}

function mutantsTable<One extends Omit<LostKill, 'test'>>(
  head: readonly string[],
  mutants: readonly One[],
  about: (mutant: One) => Content,
): Content {
  const rows = mutants.slice(0, MOST_MUTANTS).map((mutant) => {
    const { id, file, line, lines = { before: [mutant.old], after: [mutant.new] } } = mutant;
    return [
      html`<code>${file}:${line}</code> <code class="dim">${id}</code>${diff(lines.before, lines.after)}`,
      about(mutant),
    ];
  });
  const left = mutants.length - rows.length;
  return [table(head, rows), left > 0 && html`<p class="dim">Not listed: ${counted(left, 'mutant')}.</p>`];
}
