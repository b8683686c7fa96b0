// Checks that Redproof reads a project's pages correctly. Only the project's config can start its browser, so these run there.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { outcomeOf, PLAIN_RULES } from '../../../../judge/outcome.ts';
import type { RunFacts } from '../../../../model/facts.ts';
import type { Variant } from '../../../../model/variant.ts';
import { buildDigest } from '../../../../process/entry.ts';
import { userCacheFolder } from '../../../../process/user-cache.ts';
import { link } from '../../../../project/links.ts';
import { rootRelative } from '../../../../project/paths.ts';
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
  const marker = join(userCacheFolder(), 'canaries', digest);
  if (existsSync(marker)) return undefined;

  const [path, sourcePath] = [join(folder, 'canary.test.js'), join(folder, 'source.js')];
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  link(install, join(folder, 'node_modules', 'vitest'));
  writeFileSync(sourcePath, source(1));
  writeFileSync(
    path,
    `import { page } from 'vitest/browser';\n${COMMON_HEADER}${ROWS.map(([, code]) => `${code};\n`).join('')}`,
  );
  const file = rootRelative(root, sourcePath);
  const control = await run(path, []);
  if (control.ending.kind === 'crashed') return control.ending.detail;
  const mutated = await run(path, [{ file, text: source(2) }]);

  const rules = { ...PLAIN_RULES, underTest: [file] };
  for (const [title, , expected] of ROWS) {
    const name = { name: [title], occurrence: 1 };
    const before = outcomeOf(control, name, rules);
    const [read, wanted] =
      before.kind === 'passed'
        ? [outcomeOf(mutated, name, rules, before.test), expected]
        : [before, 'passed'];
    if (read.kind === wanted) continue;
    const detail = read.error ? ` (${read.error.message.split('\n')[0]})` : '';
    return `Redproof misreads this version of browser mode: the canary "${title}" reads as ${read.kind}${detail}, not as ${wanted}. Update Redproof, or use another version of Vitest.`;
  }
  try {
    mkdirSync(dirname(marker), { recursive: true });
    writeFileSync(marker, '');
  } catch {
    // Without a cache the canaries run again next time.
  }
  return undefined;
}
