import { sectionsOf } from '../sections.ts';
import { REFUSAL_TITLE, type ReportFormat } from './format.ts';

/** The workflow commands of GitHub Actions, which annotate the lines of a pull request. */
export const github = {
  name: 'github',
  extensions: [],
  needsAllTests: false,
  refusesOnStdout: true,
  async render(answer, context) {
    const [{ annotations }, { annotationsOf }] = await Promise.all([
      import('./renderers/annotations.ts'),
      import('../findings.ts'),
    ]);
    return annotations(annotationsOf(sectionsOf(answer)), context.checkoutFolder());
  },
  async renderRefusal({ reason, next }) {
    const { annotations } = await import('./renderers/annotations.ts');
    return annotations([{ level: 'error', title: REFUSAL_TITLE, message: `${reason}\n${next}` }]);
  },
} as const satisfies ReportFormat;
