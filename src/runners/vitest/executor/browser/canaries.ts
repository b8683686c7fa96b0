// Checks that Redproof reads a project's pages correctly. Only the project's config can start its browser, so these run there.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunFacts } from '../../../../model/facts.ts';
import type { Variant } from '../../../../model/variant.ts';
import { buildDigest } from '../../../../process/entry.ts';
import { rootRelative } from '../../../../project/paths.ts';
import { hasAgreed, misreadingOf, rememberAgreement } from '../../../shared/canary-checks.ts';
import { linkRunner } from '../../../shared/canary-project.ts';
import { COMMON_FAILURES, COMMON_HEADER, type CanaryRow } from '../../canaries.ts';

const source = (value: number): string => `export const value = ${value};
export const invariant = () => { if (value !== 1) throw new Error(); };
`;

const SHOWN = `document.body.innerHTML = value === 1 ? '<p>one</p>' : '<p>two</p>'`;
const ROWS: CanaryRow[] = [
  ...COMMON_FAILURES,
  ...[`page.getByText('one')).toBeVisible()`, `page.getByRole('paragraph')).toHaveTextContent('one')`].map(
    (check, at): CanaryRow => [
      `element ${at}`,
      `test('element ${at}', async () => { ${SHOWN}; await expect.element(${check.replace(')).', '), { timeout: value === 1 ? 9000 : 1 }).')}; })`,
      'assertion',
    ],
  ),
  [
    'leftovers',
    `test('leftovers', () => { expect([window.left, localStorage.left]).toEqual([undefined, undefined]); window.left = localStorage.left = 1; })`,
    'passed',
  ],
];

export interface CanaryParts {
  root: string;
  install: string;
  /** The versions of the packages that make a page. */
  versions: string[];
  /** An empty folder that the server may serve. */
  folder: string;
  /** Makes each run in the same page, while that is fit for it. */
  run: (path: string, variant: Variant) => Promise<RunFacts>;
}

/** The first thing that Redproof misreads, or why the browser did not run. Agreement is remembered for the user. */
export async function browserMisreading({
  root,
  install,
  versions,
  folder,
  run,
}: CanaryParts): Promise<string | undefined> {
  const digest = createHash('sha1')
    .update([buildDigest(), process.platform, 'browser', ...versions].join(' '))
    .digest('hex');
  if (hasAgreed(digest)) return undefined;

  const [path, sourcePath] = [join(folder, 'canary.test.js'), join(folder, 'source.js')];
  linkRunner(folder, 'vitest', install);
  writeFileSync(sourcePath, source(1));
  writeFileSync(
    path,
    `import { page } from 'vitest/browser';\n${COMMON_HEADER}${ROWS.map(([, code]) => `${code};\n`).join('')}`,
  );
  const file = rootRelative(root, sourcePath);
  const control = await run(path, []);
  if (control.ending.kind === 'crashed') return control.ending.detail;
  const mutated = await run(path, [{ file, text: source(2) }]);

  for (const [title, , expected] of ROWS) {
    const misread = misreadingOf(title, expected, { control, mutated, source: file });
    if (misread)
      return `Redproof misreads this version of browser mode: ${misread.text}. Update Redproof, or use another version of Vitest.`;
  }
  rememberAgreement(digest);
  return undefined;
}
