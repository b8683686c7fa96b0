import { Refusal } from '../../model/refusal.ts';
import type { ReportFormat } from './format.ts';

/** The commits of an audit, one a row. */
export const csv = {
  name: 'csv',
  extensions: ['.csv'],
  needsAllTests: false,
  isSpecialised: true,
  async render(answer) {
    if (answer.command !== 'audit')
      throw new Refusal('usage', 'Only an audit has a CSV report.', 'Choose another format.');
    return (await import('../audit-documents.ts')).auditCsv(answer);
  },
  renderRefusal: async ({ code, reason, next }) =>
    (await import('./renderers/csv.ts')).csv(['refusal', 'reason', 'next'], [[code, reason, next]]),
} as const satisfies ReportFormat;
