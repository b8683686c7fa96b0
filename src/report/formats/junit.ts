import { partsOf } from '../parts.ts';
import type { ReportFormat } from './format.ts';

/** JUnit XML, in which each test or finding is a test case. */
export const junit = {
  name: 'junit',
  extensions: ['.xml'],
  needsAllTests: true,
  async render(answer) {
    const [xml, { testCasesOf }] = await Promise.all([import('../junit.ts'), import('../findings.ts')]);
    return xml.junit(`redproof ${answer.command}`, testCasesOf(partsOf(answer)));
  },
  async renderRefusal({ command, code, reason, next }) {
    const outcome = { kind: 'error', type: code, message: reason, details: `${reason}\n${next}` } as const;
    return (await import('../junit.ts')).junit('redproof', [
      { suite: 'redproof', name: command ?? 'redproof', outcome },
    ]);
  },
} as const satisfies ReportFormat;
