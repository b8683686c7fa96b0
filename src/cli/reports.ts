// Gives a command its report formats, and each format what it needs from the disk.
import { join, resolve } from 'node:path';
import { Refusal } from '../model/refusal.ts';
import { textOf } from '../project/files.ts';
import { Lines } from '../project/lines.ts';
import { staysInside } from '../project/paths.ts';
import { findRoot } from '../project/root.ts';
import { REPORT_FORMATS, type ReportFormatName } from '../report/formats/index.ts';
import { sectionsOf, type Reportable } from '../report/sections.ts';
import { checkoutFolder } from './checkout-folder.ts';
import type { SharedOptions } from './command.ts';
import type { Reports } from './formats.ts';

/** The formats that every command with results or findings has, plus the given specialised ones. */
export function usualReports(...specialised: ReportFormatName[]): Reports<Reportable> {
  const usual = REPORT_FORMATS.filter(({ isSpecialised }) => !isSpecialised).map(({ name }) => name);
  return reportsIn(...usual, ...specialised);
}

export function reportsIn(...names: ReportFormatName[]): Reports<Reportable> {
  return Object.fromEntries(
    REPORT_FORMATS.filter(({ name }) => names.includes(name)).map(({ name, render }) => [
      name,
      (answer: Reportable, shared: SharedOptions) =>
        render(answer, {
          sources: () => sourcesOf(answer, shared),
          checkoutFolder: () => checkoutFolder(shared),
        }),
    ]),
  );
}

/**
 * Reads the mutated files, as an answer does not hold their text. Refuses a file that has changed,
 * as when merged shards come from another commit.
 */
function sourcesOf(answer: Reportable, { options }: SharedOptions): Map<string, string> {
  const mutants = sectionsOf(answer).mutate?.mutants ?? [];
  const sources = new Map<string, string>();
  for (const file of new Set(mutants.map((mutant) => mutant.file))) {
    const text = staysInside(file)
      ? textOf(join(findRoot(resolve(options.cwd ?? '.'), options.root), file))
      : '';
    const lines = new Lines(text);
    if (
      mutants.some(
        ({ file: own, line, column, old }) =>
          own === file && !text.startsWith(old, lines.offsetOf(line, column)),
      )
    )
      throw new Refusal(
        'source-changed',
        `${file} is no longer the text that was mutated, so its mutants cannot be shown in it.`,
        'Check out that commit, or run `redproof mutate` again.',
      );
    sources.set(file, text);
  }
  return sources;
}
