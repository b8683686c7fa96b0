import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Refusal } from '../model/refusal.ts';
import { Lines } from '../project/lines.ts';
import { staysInside } from '../project/paths.ts';
import { findRoot } from '../project/root.ts';
import { partsOf, type Reportable } from '../report/parts.ts';
import { checkoutFolder } from './checkout-folder.ts';
import type { Shared } from './command.ts';
import type { FurtherFormat, Reports } from './formats.ts';

const ALL: Required<Reports<Reportable>> = {
  markdown: async (answer) => (await import('../report/comment.ts')).commentOf(answer),
  html: async (answer, shared) =>
    (await import('../report/html/page.ts')).htmlPage(answer, sourcesOf(answer, shared)),
  async csv(answer) {
    if (answer.command !== 'audit')
      throw new Refusal('usage', 'Only an audit has a CSV report.', 'Choose another format.');
    return (await import('../report/audit-documents.ts')).auditCsv(answer);
  },
  async junit(answer) {
    const [{ junit }, { testCasesOf }] = await Promise.all([
      import('../report/junit.ts'),
      import('../report/findings.ts'),
    ]);
    return junit(`redproof ${answer.command}`, testCasesOf(partsOf(answer)));
  },
  async github(answer, shared) {
    const [{ annotations }, { annotationsOf }] = await Promise.all([
      import('../report/annotations.ts'),
      import('../report/findings.ts'),
    ]);
    return annotations(annotationsOf(partsOf(answer)), checkoutFolder(shared));
  },
  async 'mutation-report'(answer, shared) {
    const { mutationReport } = await import('../report/mutation-report.ts');
    return JSON.stringify(mutationReport(partsOf(answer).mutate?.mutants ?? [], sourcesOf(answer, shared)));
  },
};

/** The formats that a command with findings has, and those given. */
export function usualReports(...more: FurtherFormat[]): Reports<Reportable> {
  return reportsIn('markdown', 'html', 'junit', 'github', ...more);
}

export function reportsIn(...formats: FurtherFormat[]): Reports<Reportable> {
  return Object.fromEntries(formats.map((format) => [format, ALL[format]]));
}

/** An answer holds no whole files. Merged shards may be of another commit than the one that is checked out. */
function sourcesOf(answer: Reportable, { options }: Shared): Map<string, string> {
  const mutants = partsOf(answer).mutate?.mutants ?? [];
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

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
