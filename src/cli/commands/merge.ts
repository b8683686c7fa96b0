import type { Command } from 'commander';
import { merge, unmerged, type MergeAnswer } from '../../commands/merge.ts';
import { auditText } from '../../report/terminal/audit.ts';
import { defectsText } from '../../report/terminal/defects.ts';
import { mutantsText } from '../../report/terminal/mutants.ts';
import { resultsText } from '../../report/terminal/results.ts';
import type { Reply, SharedOptions } from '../command.ts';
import type { Reports } from '../formats.ts';
import { auditGates, mutateGates, proveGates } from '../../commands/shared/gates.ts';
import { usualReports } from '../reports.ts';

export const reports: Reports<MergeAnswer> = Object.fromEntries(
  Object.entries(usualReports('csv', 'mutation-report')).map(([format, render]) => [
    format,
    (document: MergeAnswer, shared: SharedOptions) => render(unmerged(document), shared),
  ]),
);

export function define(command: Command): void {
  command.argument('<file...>', 'the JSON that each shard wrote with --out');
}

export async function run(command: Command, { failOn }: SharedOptions): Promise<Reply> {
  const document = await merge({ files: command.args });
  const whole = unmerged(document);
  switch (whole.command) {
    case 'run':
      return { document, text: (style) => resultsText(whole, style), gates: whole.gates };
    case 'prove':
      return { document, text: (style) => defectsText(whole, style), gates: proveGates(whole) };
    case 'mutate':
      return { document, text: (style) => mutantsText(whole, style), gates: mutateGates(whole, failOn) };
    case 'audit':
      return { document, text: (style) => auditText(whole, style), gates: auditGates(whole, failOn) };
  }
}
