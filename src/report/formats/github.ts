import { partsOf } from '../parts.ts';
import { REFUSAL_TITLE, type ReportFormat } from './format.ts';

/** The workflow commands of GitHub Actions, which annotate the lines of a pull request. */
export const github = {
  name: 'github',
  extensions: [],
  needsAllTests: false,
  refusesOnStdout: true,
  async render(answer, context) {
    const [{ annotations }, { annotationsOf }] = await Promise.all([
      import('../annotations.ts'),
      import('../findings.ts'),
    ]);
    return annotations(annotationsOf(partsOf(answer)), context.checkoutFolder());
  },
  async renderRefusal({ reason, next }) {
    const { annotations } = await import('../annotations.ts');
    return annotations([{ level: 'error', title: REFUSAL_TITLE, message: `${reason}\n${next}` }]);
  },
} as const satisfies ReportFormat;
