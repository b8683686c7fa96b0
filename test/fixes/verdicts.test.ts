import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { VerifyAnswer } from '../../src/index.ts';
import { usable, VITESTS } from '../support/installs.ts';
import { executed } from '../support/shop.ts';
import { BROKEN, FIXED, fixedShop, GUARD, STRONG, testFile, verdicts, WEAK } from './shop.ts';

const FILE = 'test/fee.test.js';

describe.each(VITESTS)('%s', (runner) => {
  test.skipIf(!usable(runner))(
    'tells each way of failing on the old code from the others, and leaves no trace',
    async () => {
      const project = fixedShop(
        {
          [FILE]: testFile(GUARD),
          'src/cart.js': `export const size = (list) => list.length;
          export const first = (options) => options.list[0];
          export const find = () => null;
          export const ready = () => new Promise(() => {});`,
        },
        {
          'src/cart.js': `export const size = (list) => list?.length;
          export const first = (list) => list[0];
          export const find = () => ({ id: 1 });
          export const ready = async () => {};`,
          [FILE]: testFile(
            "import { find, first, ready, size } from '../src/cart.js';",
            GUARD,
            STRONG,
            "test('throws', () => { size(null); });",
            "test('new call', () => { first([]); });",
            "test('own line', () => { find().id; });",
            "test('hangs', () => ready(), 500);",
            "test('red', () => expect(fee(10)).toBe(7));",
            "test.skip('skipped', () => {});",
            "describe('suite', () => {\nbeforeEach(() => { size(null); });\ntest('hook', () => {});\n});",
          ),
        },
        { runner },
      );
      const before = project.snapshot();
      const answer = await project.json<VerifyAnswer>('verify');
      expect(verdicts(answer)).toEqual({
        strong: 'caught assertion',
        throws: 'caught exception',
        hangs: 'caught hang',
        guard: 'non-discriminating passes-on-both',
        'new call': 'inconclusive parameters-altered',
        'own line': 'inconclusive thrown-by-test',
        red: 'inconclusive red-on-fix',
        hook: 'inconclusive base-hook-failed',
        skipped: 'skipped skipped',
      });
      expect(answer).toMatchObject({
        exit: 0,
        verdict: 'caught',
        newCode: false,
        evidence: { assertion: 1, exception: 1, hang: 1 },
      });
      expect(answer.tests.filter(({ changed }) => !changed)).toEqual([answer.tests.at(-1)]);
      expect(project.snapshot()).toEqual(before);
      expect(
        readdirSync(project.env.TMPDIR ?? '', { recursive: true }).filter((path) => path.includes('arms')),
      ).toEqual([]);
    },
  );
});

test('a blind fix gates only on request, and its report says what to do', async () => {
  const project = fixedShop(
    { [FILE]: testFile(GUARD) },
    { [FILE]: testFile(GUARD, WEAK.replace('weak', 'weak\\u001b[2J')) },
  );
  const { exit, stdout } = await project.run('verify', 'HEAD', '--fail-on', 'blind');
  expect(exit).toBe(1);
  expect(stdout.replaceAll(/\b[\da-f]{7}\b/g, 'SHA')).toMatchInlineSnapshot(`
    "The tests would not have caught the bug: every test that was added or edited also passes on the code before the change.
    blind: SHA (fix: charge for ten items) against SHA

    test/fee.test.js
      = weak\\u001b[2J
        The test asserts only that a value is there.

    Not listed: 1 unchanged test. --json lists all.

    = 2 non-discriminating: passes on both, as a test of other behaviour should

    Next: Add a test, or tighten one, so that it fails without the fix.
    "
  `);
});

test('a test that kills the process costs no later test its verdict, and makes none look like a catch', async () => {
  const project = fixedShop(
    { 'src/stop.js': "export const stop = () => process.kill(process.pid, 'SIGKILL');" },
    {
      'src/stop.js': 'export const stop = () => {};',
      [FILE]: testFile(
        "import { stop } from '../src/stop.js';",
        'let stopped = false;',
        "test('kills', () => { stop(); stopped = true; });",
        STRONG,
        "test('builds on it', () => expect(stopped).toBe(true));",
      ),
    },
  );
  expect(verdicts(await project.json<VerifyAnswer>('verify'))).toEqual({
    kills: 'inconclusive base-crashed',
    strong: 'caught assertion',
    'builds on it': 'inconclusive needs-stopped-test',
  });
});

test('a failure that depends on earlier runs is flaky, and one run never meets another', async () => {
  const project = fixedShop(
    {},
    {
      [FILE]: testFile(
        "import { existsSync, mkdirSync, rmdirSync } from 'node:fs';",
        'const seen = (name) => existsSync(`${process.env.SCRATCH}/${name}`) || Boolean(mkdirSync(`${process.env.SCRATCH}/${name}`));',
        "test('alone', async () => { expect(seen('lock')).toBe(false); await new Promise((go) => setTimeout(go, 100)); rmdirSync(`${process.env.SCRATCH}/lock`); });",
        "test('passes once', () => expect(seen('passed')).toBe(false));",
        "test('fails once', () => expect(fee(10) === 5 || seen('failed')).toBe(true));",
      ),
    },
  );
  const answer = await project.json<VerifyAnswer>('verify', '--fail-on', 'inconclusive');
  expect(verdicts(answer)).toEqual({
    alone: 'non-discriminating passes-on-both',
    'passes once': 'flaky flaky-on-fix',
    'fails once': 'flaky flaky-on-base',
  });
  expect(answer).toMatchObject({ verdict: 'flaky', exit: 1 });
});

test('the bridge judges only the tests that need it, and --strict counts none of those', async () => {
  const project = fixedShop(
    {
      'src/fee.js': `${BROKEN}export class Cart {}\n`,
      'src/old/tax.js': "import { fee } from '../fee.js';\nexport const tax = (items) => fee(items) / 4;\n",
    },
    {
      'src/fee.js': `${FIXED}export class Cart { empty() {} }\nexport const LIMIT = 10;\nexport function check() {}\n`,
      'src/old/tax.js': null,
      'src/new/tax.js': "import { fee } from '../fee.js';\nexport const tax = (items) => fee(items) / 5;\n",
      [FILE]: testFile(
        "import * as shop from '../src/fee.js';",
        GUARD,
        STRONG,
        "test('limit', () => expect(fee(shop.LIMIT)).toBe(5));",
        "test('no throw', () => expect(() => shop.check()).not.toThrow());",
        "test('computed', () => expect(() => new shop.Cart()[['em', 'pty'].join('')]()).not.toThrow());",
        "test('passes anyway', () => expect(shop.LIMIT).not.toBe(3));",
      ),
      'test/tax.test.js': testFile(
        "import { tax } from '../src/new/tax.js';",
        "test('renamed', () => expect(tax(1)).toBe(1));",
      ),
    },
  );
  const common = {
    guard: 'non-discriminating passes-on-both',
    strong: 'caught assertion',
    computed: 'inconclusive passes-on-bridge bridged',
    'no throw': 'inconclusive passes-on-bridge bridged',
    'passes anyway': 'inconclusive passes-on-bridge bridged',
  };
  const [caught, withheld] = ['caught assertion bridged', 'inconclusive not-strict bridged'];
  expect(verdicts(await project.json<VerifyAnswer>('verify'))).toEqual({
    ...common,
    limit: caught,
    renamed: caught,
  });
  expect(verdicts(await project.json<VerifyAnswer>('verify', '--strict'))).toEqual({
    ...common,
    limit: withheld,
    renamed: withheld,
  });
});

test('the global set-up of one arm is torn down before that of another starts', async () => {
  const project = fixedShop(
    {
      'vitest.config.js': "export default { test: { globalSetup: 'test/server.js' } };",
      'test/server.js': `import { rmSync, writeFileSync } from 'node:fs';
        import { fee } from '../src/fee.js';
        const served = process.env.SCRATCH + '/served';
        export const setup = () => writeFileSync(served, String(fee(10)), { flag: 'wx' });
        export const teardown = () => rmSync(served);`,
    },
    {
      [FILE]: testFile(
        "import { readFileSync } from 'node:fs';",
        "test('served', () => expect(readFileSync(process.env.SCRATCH + '/served', 'utf8')).toBe('5'));",
      ),
    },
  );
  expect(verdicts(await project.json<VerifyAnswer>('verify'))).toEqual({ served: 'caught assertion' });
  expect(readdirSync(project.scratch)).not.toContain('served');
});

test('a failure is confirmed without the slow tests before it, unless it builds on one of them', async () => {
  const slow = `import { appendFileSync } from 'node:fs';
let items = 1;
test('slow', async () => {
  appendFileSync(process.env.SCRATCH + '/executed', 'slow\\n');
  await new Promise((done) => setTimeout(done, 400));
  items = 10;
});`;
  const alone = fixedShop({}, { [FILE]: testFile(slow, STRONG) });
  expect(verdicts(await alone.json<VerifyAnswer>('verify'))['strong']).toBe('caught assertion');
  expect(executed(alone).length).toBeLessThanOrEqual(3);

  const passesAlone = "test('passes alone', () => expect(fee(items)).toBe(5));";
  const failsAlone = "test('fails alone', () => expect([items, fee(10)]).toEqual([10, 5]));";
  for (const later of [passesAlone, failsAlone])
    expect(await fixedShop({}, { [FILE]: testFile(slow, later) }).json('verify')).toMatchObject({
      verdict: 'caught',
    });
});
