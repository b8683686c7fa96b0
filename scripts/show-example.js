// Replays the steps of example/ as commits in a temporary repository, and runs Redproof on them.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const checkout = join(import.meta.dirname, '..');
const shop = mkdtempSync(join(tmpdir(), 'redproof-example-'));

/** @param {string[]} args */
function git(...args) {
  const settings = ['user.name=Example', 'user.email=example@example.invalid', 'commit.gpgsign=false'];
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_')));
  execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
    cwd: shop,
    env,
    stdio: 'pipe',
  });
}

/**
 * @param {string} step
 * @param {string} subject
 */
function commit(step, subject) {
  cpSync(join(checkout, 'example', step), shop, { recursive: true });
  git('add', '--all');
  git('commit', '--no-verify', '--message', subject);
}

/**
 * @param {string} story
 * @param {string[]} args
 * @param {number} expectedExit
 */
function show(story, args, expectedExit) {
  console.log(`\n# ${story}\n$ redproof ${args.join(' ')}\n`);
  const { status, signal } = spawnSync(process.execPath, [join(checkout, 'dist/bin.cjs'), ...args], {
    cwd: shop,
    stdio: 'inherit',
  });
  if (status !== expectedExit)
    throw new Error(`redproof ended with ${status ?? signal}, not ${expectedExit}.`);
}

// Ctrl-C reaches Redproof too; this process stays to remove the repository.
process.on('SIGINT', () => {});
try {
  mkdirSync(join(shop, 'node_modules'));
  symlinkSync(join(checkout, 'node_modules/vitest'), join(shop, 'node_modules/vitest'), 'junction');
  writeFileSync(join(shop, '.gitignore'), 'node_modules\n');
  git('init');

  commit('1-start', 'Add the shop');
  show(
    'Every test of this shop passes. Would they fail for the defects that they are meant to catch?',
    ['prove'],
    1,
  );

  commit('2-caught-fix', 'Stop a large voucher from making the total negative');
  show('A fix comes with a test. Would that test have caught the bug?', ['verify', 'HEAD'], 0);

  commit('3-blind-fix', 'Show two digits of cents');
  show('Another fix, another test.', ['verify', 'HEAD'], 0);

  show(
    'One command does it all for a change, and tries mutants of its lines too.',
    ['check', '--against', 'HEAD~2'],
    1,
  );

  rmSync(join(shop, 'test/fee.defects.json'));
  git('commit', '--all', '--no-verify', '--message', 'Drop the named defects');
  cpSync(join(checkout, 'example/4-weakened-test'), shop, { recursive: true });
  show(
    'Someone loosens an assertion. Every test still passes, and no named defect is there to object.',
    ['check', '--fail-on', 'lost-kill'],
    1,
  );
} catch (error) {
  console.error(`The example stopped: ${error.message}`);
  process.exitCode = 1;
} finally {
  rmSync(shop, { recursive: true, force: true });
}
