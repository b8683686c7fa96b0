import { posix } from 'node:path';
import { safeLine } from '../words.ts';
import { REFUSAL_TITLE, type ReportFormat } from './format.ts';

/** How many tests execute each line, for coverage viewers. */
export const lcov = {
  name: 'lcov',
  extensions: ['.lcov', '.info'],
  needsAllTests: false,
  needsExecutedLines: true,
  isSpecialised: true,
  async render(answer, context) {
    const files = ('executedLines' in answer && answer.executedLines) || [];
    const records = files.flatMap(({ file, lines }) => [
      'TN:',
      `SF:${safeLine(posix.join(context.checkoutFolder(), file))}`,
      ...lines.map(({ line, tests }) => `DA:${line},${tests}`),
      `LF:${lines.length}`,
      `LH:${lines.filter(({ tests }) => tests > 0).length}`,
      'end_of_record',
    ]);
    return records.join('\n');
  },
  // The format has no place for an error, so this is text that every reader of it rejects.
  renderRefusal: async ({ reason }) => `${REFUSAL_TITLE}. ${safeLine(reason)}`,
} as const satisfies ReportFormat;
