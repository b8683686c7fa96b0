import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { SummaryAnswer } from '../../src/index.ts';
import { ownSockets } from '../support/daemon.ts';
import { FEE, FEE_TEST, feeProject, feeTest } from '../support/fee-project.ts';
import { NODE_TEST } from '../support/subjects.ts';
import { VsCode } from '../support/vscode.ts';

const GUTTER_MARK = '.glyph-margin-widgets [class*="TextEditorDecorationType"]';

// One session serves all checks, since starting it costs the most.
test('the packed extension waits for trust, and then shows and changes what a user sees', async () => {
  const project = feeProject(NODE_TEST, {
    [FEE_TEST]: feeTest(NODE_TEST).replace('large order', '$& of $(rows)'),
  });
  ownSockets(project);
  const code = await VsCode.open(project.root, project.env);
  const { page } = code;

  const trust = await code.sees('.monaco-dialog-box .monaco-button', /^Yes, I trust/);
  expect(existsSync(join(project.root, '.redproof'))).toBe(false);
  await trust.click();
  await code.status('Redproof: 2 passed');

  await code.goTo(FEE, 2);
  await code.status('2 passed, 1 survived');
  await code.sees('.codelens-decoration', /2.tests.·.4.of.5.mutants.killed/);
  await code.sees('.squiggly-warning');
  await expect.poll(() => page.locator(GUTTER_MARK).count(), { timeout: 30_000 }).toBe(2);
  await code.quickOpen('>Testing: Focus on Test Explorer View', 'Test Explorer');
  await (await code.sees('.test-explorer .monaco-tl-twistie.collapsible')).click({ modifiers: ['Alt'] });
  await code.sees('.test-explorer .monaco-list-row[aria-label*="Passed"]', 'large order of $(rows)');
  await (await code.sees('.view-line span span', /^10$/)).hover({ force: true });
  await code.sees('.monaco-hover', /n.>=.10[^]*2 tests execute this line/);
  await code.screenshot('survivor');

  // A crash is never current, and must still replace the pass.
  await code.rewrite(FEE_TEST, 7, "process.kill(process.pid, 'SIGKILL');");
  await code.sees('.test-explorer .monaco-list-row[aria-label*="Errored"]', 'is charged on a small order');
  await code.screenshot('crashed');
  await code.rewrite(FEE_TEST, 7, 'assert.equal(fee(1), 5);');
  await code.status('2 passed');

  // While a test waits, its old result is faded.
  await code.rewrite(FEE_TEST, 7, 'return new Promise((done) => setTimeout(done, 600_000));');
  await code.sees('.test-explorer .computed-state.retired');
  await code.status(/2 not current\s*$/);
  await code.sees('.codelens-decoration', /passed.·.stale/);
  await code.screenshot('stale');
  await code.quickOpen('>View: Show Explorer', 'Show Explorer');
  await code.sees('.explorer-item[aria-label*="Tests without a current result: 2"]', /^test$/);

  await code.rewrite(FEE_TEST, 7, 'assert.equal(fee(10), 6);');
  await code.status('1 failed');
  await code.sees('.squiggly-error');
  await code.sees('.explorer-item[aria-label*="Failing tests: 1"]', 'fee.test.js');
  await code.sees('.codelens-decoration', /failed.·.current/);
  await code.screenshot('failing');

  await code.rewrite(FEE_TEST, 7, 'assert.equal(fee(10), 5);');
  await code.goTo(FEE, 2);
  await code.sees('.codelens-decoration', /5.of.5.mutants.killed/);
  await code.seesNo('.squiggly-warning');
  await code.choose('Accept as a named defect: n > 10 → n >= 10');
  await code.sees('.notification-toast', 'Wrote the named defect');
  await code.choose('Go to the nearest test');
  await code.sees('.codelens-decoration', /passed.·.current.·.fee-equality-\w+:.detected/);

  const runs = (): number => project.read('.redproof/daemon.log').split('Doing the work of a command').length;
  await code.quickOpen('>Test: Run All Tests', 'Test: Run All Tests');
  await expect.poll(runs, { timeout: 30_000 }).toBe(2);
  await code.screenshot('accepted');

  process.kill((await project.json<SummaryAnswer>('summary')).daemon!.pid, 'SIGKILL');
  await code.status('Redproof: off');
  await code.seesNo('.codelens-decoration');
  await code.screenshot('daemon-lost');
  await (await code.sees('.notification-toast .monaco-button', 'Start')).click();
  await code.status('Redproof: 2 passed');
});
