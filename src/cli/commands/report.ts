import { join } from 'node:path';
import type { Command } from 'commander';
import { contextOf } from '../../commands/shared/context.ts';
import { report } from '../../commands/report.ts';
import { resultsHeadline } from '../../report/terminal/results.ts';
import { safeLine } from '../../report/words.ts';
import { prepareStateFolder } from '../../store/state-folder.ts';
import type { Reply, SharedOptions } from '../command.ts';
import { writeFiles, type OutputFlags } from '../output.ts';
import { usualReports } from '../reports.ts';

export const reports = usualReports('mutation-report');

export async function run(command: Command, shared: SharedOptions): Promise<Reply> {
  const document = await report(shared.options);
  const { out = [], format = 'text', json } = command.optsWithGlobals<OutputFlags>();
  const written = [...out];
  if (out.length === 0 && format === 'text' && !json) {
    const { root, stateDir } = contextOf(shared.options);
    const path = join(stateDir, 'report.html');
    prepareStateFolder(root, stateDir);
    await writeFiles(
      { stdout: format, files: [{ path, format: 'html' }] },
      { document, text: () => '', further: () => reports.html?.(document, shared) },
    );
    written.push(path);
  }
  return {
    document,
    text: (style) =>
      `${style.strong(resultsHeadline(document.results))}\nThe report is in ${safeLine(written.join(', '))}.`,
    gates: false,
  };
}
