import { join } from 'node:path';
import { rolldown } from 'rolldown';
import { expect, test } from 'vitest';
import { BuiltVariants } from '../../src/experiment/builds/built-variant.ts';
import { Builds } from '../../src/experiment/builds/builds.ts';
import { orRefusal, Refusal } from '../../src/model/refusal.ts';
import { mutantsOf } from '../../src/mutants/generate.ts';
import { mutatedText, type Mutant } from '../../src/mutants/mutant.ts';
import { folderWith, writeFiles } from '../support/folder.ts';

const SOURCE = `import { round } from './round.ts';
const LIMIT = 10;
export function fee(items: number, user?: { name?: string; tags: string[] }): unknown {
  const notes: string[] = [];
  if (!user) return items > LIMIT ? 0 : round(items * 1.5);
  if (items < 0) return 'none';
  if (items === 0) return 'none';
  notes.push(\`for \${user.name?.toUpperCase().length}\`);
  if (items !== 3 && user.tags.some((tag) => tag.startsWith('v'))) notes.push('vip');
  else notes.push('plain');
  let total = (items as number) - 1;
  total += user.name ? items : -items;
  return { notes, total, label: user.name ? user.name : 'anon', isOpen: true };
}
`;
const USERS = [undefined, { tags: [] }, { name: 'Ann', tags: ['vip', 'x'] }, { name: '', tags: ['xv'] }];

async function build(root: string, minify: boolean): Promise<{ code: string; map: string }> {
  const bundle = await rolldown({ input: join(root, 'src/fee.ts'), cwd: root, logLevel: 'silent' });
  const [chunk] = (await bundle.generate({ dir: 'dist', format: 'cjs', minify, sourcemap: true })).output;
  await bundle.close();
  return { code: chunk.code, map: String(chunk.map) };
}

function behaviourOf(code: string): string[] {
  const exports: { fee?: (...args: unknown[]) => unknown } = {};
  // oxlint-disable-next-line typescript/no-implied-eval -- it runs the build
  new Function('exports', code)(exports);
  return [-1, 0, 3, 10, 11].flatMap((items) =>
    USERS.map((user) => {
      try {
        return JSON.stringify(exports.fee!(items, user));
      } catch {
        return 'throws';
      }
    }),
  );
}

test.each([
  ['bundled', false, 0.8],
  ['minified', true, 0.6],
])('a change carried into a %s build acts as that change built anew', async (_title, minify, leastShare) => {
  const files = {
    'src/fee.ts': SOURCE,
    'src/round.ts': 'export const round = (n: number) => Math.round(n);',
  };
  const [root, other] = [folderWith(files), folderWith(files)];
  const { code, map } = await build(root, minify);
  writeFiles(root, { 'dist/fee.js': code, 'dist/fee.js.map': map });
  const texts = [
    ...(mutantsOf('src/fee.ts', SOURCE, []) as Mutant[]).map((mutant) => mutatedText(SOURCE, mutant)),
    SOURCE.replace('round(items * 1.5)', 'Math.floor(items * 1.5)'),
    SOURCE.replace('? items : -items', '? total : -items'),
    SOURCE.replace('LIMIT = 10', 'LIMIT = 2'),
  ];
  const variants = new BuiltVariants(root);
  let carried = 0;
  for (const text of texts) {
    const built = await orRefusal(variants.of([{ file: 'src/fee.ts', text }], ['dist/fee.js']));
    if (built instanceof Refusal) continue;
    carried++;
    writeFiles(other, { 'src/fee.ts': text });
    expect(behaviourOf(built.replacements[0]!.text), text).toEqual(
      behaviourOf((await build(other, minify)).code),
    );
  }
  expect(carried / texts.length).toBeGreaterThan(leastShare);

  writeFiles(root, { 'src/fee.ts': `${SOURCE}// edited` });
  await expect(variants.of([{ file: 'src/fee.ts', text: SOURCE }], ['dist/fee.js'])).rejects.toThrow(
    'Build again',
  );
});

test('without a map, a build is known by a namesake or the manifest, and not by its folder alone', () => {
  const builds = new Builds(
    folderWith({
      'package.json': { main: 'out/all.js' },
      ...Object.fromEntries(
        'src/a.ts src/b.ts dist/a.js dist/b.js out/all.js build/tool.js lib/util.js'
          .split(' ')
          .map((file) => [file, '']),
      ),
    }),
  );
  const outputs = ['dist/a.js', 'dist/b.js', 'out/all.js', 'build/tool.js', 'lib/util.js'];
  expect(outputs.filter((output) => builds.holds(output, 'src/a.ts'))).toEqual(['dist/a.js', 'out/all.js']);
});
