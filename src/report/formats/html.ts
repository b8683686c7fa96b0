import { REFUSAL_TITLE, type ReportFormat } from './format.ts';

/** One page that needs no other file. */
export const html = {
  name: 'html',
  extensions: ['.html', '.htm'],
  needsAllTests: true,
  render: async (answer, context) => (await import('../html/page.ts')).htmlPage(answer, context.sources()),
  async renderRefusal({ reason, next }) {
    const { markupText } = await import('./renderers/junit.ts');
    return [
      '<!doctype html>',
      `<html lang="en"><meta charset="utf-8"><title>${REFUSAL_TITLE}</title>`,
      `<h1>${REFUSAL_TITLE}</h1>`,
      `<p>${markupText(reason)}</p>`,
      `<p>${markupText(next)}</p></html>`,
    ].join('\n');
  },
} as const satisfies ReportFormat;
