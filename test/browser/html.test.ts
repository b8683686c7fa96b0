import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { MINUS, shopOf, witnessed } from '../support/shop.ts';
import { NODE_TEST } from '../support/subjects.ts';
import { CHROMIUM } from './subject.ts';

const HOSTILE = '</script><img src=x onerror="window.hit=1"><!--';

test('the report works offline, in light and dark, with 10,000 tests, and names stay text', async () => {
  const project = shopOf(NODE_TEST, {
    'a.defects.json': { defects: [{ ...MINUS, defect: HOSTILE }] },
    'redproof.json': { mutate: { operators: ['arithmetic'] } },
    'src/add.js': `// ${HOSTILE}\nexport function add(a, b) {\n  return a + b;\n}\n`,
    ...witnessed(
      'test/many/many.test.js',
      `for (let n = 0; n < 10_000; n++) test('case ' + n, () => {});\ntest(${JSON.stringify(HOSTILE)}, () => { assert.fail(${JSON.stringify(HOSTILE)}); });`,
    ),
  });
  for (const command of ['run', 'prove', 'mutate', 'report']) await project.run(command);

  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--no-sandbox'] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ offline: true });
  const trouble: string[] = [];
  page
    .on('pageerror', ({ message }) => trouble.push(message))
    .on('request', (request) => /^(?:file|data):/.test(request.url()) || trouble.push(request.url()));
  await page.goto(pathToFileURL(join(project.root, '.redproof/report.html')).href);

  expect(await page.locator('h1').first().textContent()).toBe('1 test failed.');
  expect(await page.locator('.finding h3').textContent()).toContain(HOSTILE);
  expect(await page.locator('.row li').count()).toBe(10_003);
  await page.locator('mutation-test-report-app').getByRole('link', { name: 'add.js' }).first().click();
  await page.locator('mutation-test-report-app').getByText('window.hit=1').first().waitFor();
  const background = (): Promise<string> => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toBe(light);
  expect([await page.evaluate('window.hit'), await page.locator('img').count(), trouble]).toEqual([
    undefined,
    0,
    [],
  ]);
});
