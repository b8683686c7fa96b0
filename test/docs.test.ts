import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { Ajv } from 'ajv';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { readCommandLine } from '../src/cli/program.ts';
import { shippedSchema } from './support/schemas.ts';
import { MINUS, replace, shopOf } from './support/shop.ts';
import { NODE_TEST } from './support/subjects.ts';

const CHECKOUT = join(import.meta.dirname, '..');
const read = (file: string): string => readFileSync(join(CHECKOUT, file), 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync(join(CHECKOUT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
/** Flags of other programs, which the manual names too. */
const FOREIGN =
  /^--(?:install-extension|no$|save-dev|permission|run|test|test-isolation|test-global-setup|flag|experimental-vm-modules|parallel|require|file|bail|eval)$/;

async function helpOf(...words: string[]): Promise<string> {
  const request = await readCommandLine([...words, '--help']);
  return request.kind === 'about' ? request.text : '';
}

const flagsIn = (text: string): string[] => text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? [];

test('every command and flag in the docs exists, and the reference has them all', async () => {
  const commands = [...(await helpOf()).split('Commands:')[1]!.matchAll(/^ {2}(\w+)/gm)].map(
    ([, name]) => name!,
  );
  const flags = new Map(
    await Promise.all(commands.map(async (name) => [name, flagsIn(await helpOf(name))] as const)),
  );
  const all = new Set([...flags.values()].flat());
  const unknown = PAGES.flatMap((page) => {
    const calls = [...read(page).matchAll(/(?<=^|[` ])(?<!\/\/ )redproof ([a-z]+)([^`\n#|&]*)/gm)];
    const inCalls = calls.flatMap(([, name = '', rest = '']) =>
      flags.has(name) ? flagsIn(rest).filter((flag) => !flags.get(name)?.includes(flag)) : [name],
    );
    return [...inCalls, ...flagsIn(read(page)).filter((flag) => !all.has(flag) && !FOREIGN.test(flag))].map(
      (word) => `${page}: ${word}`,
    );
  });
  expect(unknown).toEqual([]);
  const reference = read('docs/reference.md');
  expect([
    ...commands.filter((name) => !reference.includes(`\`${name}`)),
    ...[...all].filter((flag) => !flagsIn(reference).includes(flag)),
  ]).toEqual([]);
});

test('every link in the docs leads to a file, and to a heading if it names one', () => {
  const proseOf = (page: string): string => read(page).replace(/```[^]*?```/g, '');
  const anchorsOf = (page: string): string[] =>
    [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title = '']) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...PAGES, 'CONTRIBUTING.md'].flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? posix.join(posix.dirname(page), path) : page;
        return !existsSync(join(CHECKOUT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test('the schemas accept the manual’s files and real answers, and refuse a misspelt member', async () => {
  const ajv = new Ajv({ allowUnionTypes: true });
  const errorsOf = (name: string, value: unknown): unknown =>
    ajv.validate(shippedSchema(name), value) ? null : ajv.errorsText();
  const example = (page: string, language: string): unknown =>
    parse(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``).exec(read(page))![1]!);
  expect([
    errorsOf('settings', example('docs/settings.md', 'jsonc')),
    errorsOf('definitions', example('docs/defects.md', 'json')),
  ]).toEqual([null, null]);
  expect(errorsOf('settings', { defcts: [] })).toContain('additional');

  const project = shopOf(NODE_TEST, { 'a.defects.json': { defects: [MINUS] } });
  replace(project, 'src/neg.js', '-a', '0 - a');
  for (const [command = '', ...args] of [
    ['check'],
    ['summary'],
    ['status', 'src'],
    ['why', 'src'],
    ['defects'],
    ['audit'],
    ['doctor'],
    ['wait'],
    ['stop'],
  ])
    expect(errorsOf(`${command}-answer`, await project.json(command, ...args)), command).toBeNull();
});
