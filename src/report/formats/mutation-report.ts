import { sectionsOf } from '../sections.ts';
import type { ReportFormat } from './format.ts';

/** The JSON that Stryker's dashboard and viewers read. */
export const mutationReport = {
  name: 'mutation-report',
  extensions: ['.json'],
  needsAllTests: false,
  isSpecialised: true,
  async render(answer, context) {
    const schema = await import('./renderers/mutation-report.ts');
    return JSON.stringify(schema.mutationReport(sectionsOf(answer).mutate?.mutants ?? [], context.sources()));
  },
  renderRefusal: async (refused) => JSON.stringify(refused, null, 2),
} as const satisfies ReportFormat;
