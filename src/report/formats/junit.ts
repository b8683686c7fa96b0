import { sectionsOf } from '../sections.ts';
import type { ReportFormat } from './format.ts';

/** JUnit XML, in which each test or finding is a test case. */
export const junit = {
  name: 'junit',
  extensions: ['.xml'],
  needsAllTests: true,
  async render(answer) {
    const [xml, { testCasesOf }] = await Promise.all([
      import('./renderers/junit.ts'),
      import('../findings.ts'),
    ]);
    return xml.junit(`redproof ${answer.command}`, testCasesOf(sectionsOf(answer)));
  },
  async renderRefusal({ command, code, reason, next }) {
    const outcome = { kind: 'error', type: code, message: reason, details: `${reason}\n${next}` } as const;
    return (await import('./renderers/junit.ts')).junit('redproof', [
      { suite: 'redproof', name: command ?? 'redproof', outcome },
    ]);
  },
} as const satisfies ReportFormat;
