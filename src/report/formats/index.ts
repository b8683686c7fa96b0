// The list of report formats beside text and JSON, which every command makes itself.
// The choices of `--format`, the endings of `--out` and each command's formats follow from it.
import { csv } from './csv.ts';
import type { ReportFormat } from './format.ts';
import { github } from './github.ts';
import { html } from './html.ts';
import { junit } from './junit.ts';
import { lcov } from './lcov.ts';
import { markdown } from './markdown.ts';
import { mutationReport } from './mutation-report.ts';

const LIST = [markdown, html, csv, junit, github, mutationReport, lcov];

export type ReportFormatName = (typeof LIST)[number]['name'];

export const REPORT_FORMATS: readonly (ReportFormat & { name: ReportFormatName })[] = LIST;

/** Returns undefined for text and JSON, which are not in the list. */
export function reportFormatNamed(name: string): ReportFormat | undefined {
  return REPORT_FORMATS.find((format) => format.name === name);
}
