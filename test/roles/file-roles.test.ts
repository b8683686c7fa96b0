import { expect, test } from 'vitest';
import { projectFiles } from '../../src/project/files.ts';
import { FileRoles } from '../../src/roles/file-roles.ts';
import { Tree } from '../../src/roles/tree.ts';
import { folderWith } from '../support/folder.ts';

const VALUE = 'export const value = 1;\n';
const imports = (...paths: string[]): string => paths.map((path) => `import '${path}';\n`).join('');
const module = (...paths: string[]): string => imports(...paths) + VALUE;
const testOf = (...paths: string[]): string => `${imports(...paths)}test('a', () => {});\n`;

interface Layout {
  /** For each file: its role, with `?` if that is in doubt, and its content. */
  files: Record<string, [role: string, content: string | object]>;
  /** Beside those that end in `.test.js`. */
  collected?: string[];
  setUp?: string[];
}

test.each<[string, Layout]>([
  [
    'what the product imports is source, under any name',
    {
      files: {
        'src/index.js': [
          'source',
          module(
            './ab-test.js',
            '@/pages/fixtures/list',
            './app.config.js',
            '../build/plan.js',
            './setup.js',
            './locale.cy.js',
          ),
        ],
        'src/ab-test.js': ['source', module('./spec/limit.js')],
        'src/spec/limit.js': ['source', `const rates = require('./rates.json');\n${VALUE}`],
        'src/spec/rates.json': ['source', {}],
        'src/pages/fixtures/list.js': ['source', VALUE],
        'src/app.config.js': ['source', VALUE],
        'src/locale.cy.js': ['source', VALUE],
        'src/setup.js': ['source', VALUE],
        'build/plan.js': ['source', VALUE],
        'src/View.vue': ['source', `<script>${imports('./view-spec.js')}</script>`],
        'src/view-spec.js': ['source', VALUE],
      },
      collected: ['src/ab-test.js'],
      setUp: ['src/setup.js'],
    },
  ],
  [
    'what a manifest exports is source, through its build output too',
    {
      files: {
        'package.json': [
          'source',
          {
            main: 'dist/api-spec.js',
            bin: { a: './scripts/cli.js' },
            exports: {
              './f/*': './src/fixtures/*.js',
              './t': { import: './src/test-utils.js' },
              './*': './*',
            },
          },
        ],
        'src/api-spec.ts': ['source', VALUE],
        'dist/api-spec.js': ['auxiliary', VALUE],
        'scripts/cli.js': ['source', module('./args.js')],
        'scripts/args.js': ['source', VALUE],
        'scripts/release.js': ['auxiliary', VALUE],
        'src/fixtures/match.js': ['source', VALUE],
        'src/fixtures/match.test.js': ['test', testOf('./match.js')],
        'src/test-utils.js': ['source', module('vitest')],
        'fixtures/input.js': ['test', VALUE],
      },
    },
  ],
  [
    "a package's own name is no hint, unless the package is for tests",
    {
      files: {
        'packages/build/package.json': ['source', { private: true }],
        'packages/build/src/plan.js': ['source', VALUE],
        'packages/build/scripts/release.js': ['auxiliary', VALUE],
        'packages/spec/package.json': ['source', { name: 'spec' }],
        'packages/spec/index.js': ['source', VALUE],
        'packages/scripts/run.js': ['source', VALUE],
        'packages/test-utils/package.json': ['test', { name: 'utils', private: true, main: 'index.js' }],
        'packages/test-utils/index.js': ['test', VALUE],
        'examples/shop/package.json': ['auxiliary', { name: 'shop', main: 'src/index.js' }],
        'examples/shop/src/index.js': ['auxiliary', VALUE],
        'test/fixtures/app/package.json': ['test', { name: 'app', main: 'index.js' }],
        'test/fixtures/app/index.js': ['test', VALUE],
        'test/a.test.js': ['test', testOf('../packages/scripts/run.js')],
      },
    },
  ],
  [
    "what a runner collects or sets up with is test code, as are other tools' tests",
    {
      files: {
        'src/fee.js': ['source', VALUE],
        'src/boot.js': ['test', module('./fee.js')],
        'checks/fee.js': ['test', testOf('../src/fee.js')],
        'checks/shared.js': ['test', module('node:test')],
        'run-all.js': ['source', imports('./checks/fee.js')],
        'src/inline.js': [
          'source?',
          `${VALUE}if (import.meta.vitest) { const { test } = import.meta.vitest; test('a'); }`,
        ],
        'cypress/support/commands.js': ['test', VALUE],
        'src/Button.cy.jsx': ['test', 'run();'],
        'src/login.e2e.ts': ['test', 'run();'],
        'e2e/pages/login.js': ['test', VALUE],
        'browser/login.js': ['test', imports('@playwright/test')],
      },
      collected: ['checks/fee.js', 'checks/shared.js', 'src/inline.js'],
      setUp: ['src/boot.js'],
    },
  ],
  [
    'a helper that only tests import is test code, and what they test is not',
    {
      files: {
        'src/fee.js': ['source', VALUE],
        'src/parser.js': ['source', `function expect() {}\nexpect();\n${module('node:assert')}`],
        'src/render.js': ['test', module('@testing-library/react')],
        'src/check.js': ['test', 'export const check = (a) => expect(a).toBe(1);'],
        'support/orders.js': ['test', module('./ids.js')],
        'support/ids.js': ['test', VALUE],
        'testing/app.js': ['test', module('../src/fee.js')],
        'src/orderFactory.js': ['test?', VALUE],
        'src/helpers.js': ['source', VALUE],
        'src/query-builder.js': ['source', module('./node-factory.js')],
        'src/node-factory.js': ['source', VALUE],
        'test/a.test.js': [
          'test',
          testOf(
            '../src/fee.js',
            '../src/parser.js',
            '../src/render.js',
            '../src/check.js',
            '../support/orders.js',
            '../src/orderFactory.js',
          ),
        ],
        'test/b.test.js': ['test', testOf('../src/query-builder.js')],
        'test/c.test.js': ['test', testOf('../testing/app.js')],
        'test/helpers.test.js': ['test', testOf('../src/helpers.js', '../src/fee.js')],
      },
    },
  ],
  [
    'a file that no entry point reaches, and that tests import beside the product, may be a helper',
    {
      files: {
        'package.json': ['source', { exports: './src/index.js' }],
        'src/index.js': ['source', module('./fee.js')],
        'src/fee.js': ['source', VALUE],
        'src/orders.js': ['test?', VALUE],
        'src/plugin.js': ['source', module('./fee.js')],
        'test/a.test.js': ['test', testOf('../src/fee.js', '../src/orders.js')],
        'test/b.test.js': ['test', testOf('../src/plugin.js')],
      },
    },
  ],
  [
    'a comment, a type or a loose script does not make test code source',
    {
      files: {
        'src/index.ts': [
          'source',
          `// import '../test/a.js';\nimport type { B } from '../test/b.ts';\n${VALUE}`,
        ],
        'measure.js': ['source', imports('./test/c.js')],
        'test/a.js': ['test', module('./b.ts')],
        'test/b.ts': ['test', module('./a.js')],
        'test/c.js': ['test', VALUE],
      },
    },
  ],
  [
    'a name that a product could have too leaves doubt where there is no evidence',
    {
      files: {
        'src/index.js': ['source', `load('specs/' + name);\n${VALUE}`],
        'src/openapi-spec.js': ['source?', VALUE],
        'src/ab-test.js': ['source', VALUE],
        'src/ab-test.test.js': ['test', testOf('./ab-test.js')],
        'src/pages/fixtures/list.js': ['test?', VALUE],
        'src/test/limit.js': ['test?', VALUE],
        'src/test/app.js': ['test', module('../index.js')],
        'test/a.test.js': ['test', testOf('../src/test/limit.js', '../src/test/app.js')],
        'src/fixtures/user.json': ['test', {}],
        'specs/openapi.json': ['test?', {}],
        'spec/helper.js': ['test', VALUE],
        'spec/fee_spec.js': ['test', testOf('./helper.js')],
      },
      collected: ['spec/fee_spec.js'],
    },
  ],
])('%s', (_title, { files, collected = [], setUp }) => {
  const rows = Object.entries(files);
  const root = folderWith(Object.fromEntries(rows.map(([file, [, content]]) => [file, content])));
  const testFiles = [...collected, ...projectFiles(root).filter((file) => file.endsWith('.test.js'))].map(
    (file) => ({ file }),
  );
  // The order of the questions must not matter.
  for (const asked of [rows, rows.toReversed()]) {
    const roles = new FileRoles(new Tree(root), [{ testFiles, setupFiles: setUp }]);
    const found = asked.map(([file]) => {
      const { role, inDoubt } = roles.roleOf(file);
      return [file, inDoubt ? `${role}?` : role];
    });
    expect(Object.fromEntries(found)).toEqual(Object.fromEntries(rows.map(([file, [role]]) => [file, role])));
  }
});
