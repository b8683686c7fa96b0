import { REFUSAL_TITLE, type ReportFormat } from './format.ts';

/** A comment for a pull request, or a job summary. */
export const markdown = {
  name: 'markdown',
  extensions: ['.md', '.markdown'],
  needsAllTests: false,
  render: async (answer) => (await import('../markdown/comment.ts')).commentOf(answer),
  async renderRefusal({ reason, next }) {
    const { blocks, prose } = await import('../markdown/markup.ts');
    return blocks([`**${REFUSAL_TITLE}.** ${prose(reason)}`, prose(next)]);
  },
} as const satisfies ReportFormat;
