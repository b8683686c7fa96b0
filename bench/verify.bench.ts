import { expect, test } from 'vitest';
import { medianTime, reportRatio } from './support/figures.ts';
import { anchorOf, library, passCanaries, sourceOf, testsOf } from './support/library.ts';
import { runPlain, VITEST } from './support/peers.ts';

test('verify', async () => {
  await passCanaries(VITEST.subject);
  const project = library(VITEST.subject, 20, 2);
  project.commit('Weigh nothing', { 'src/m0.js': sourceOf(0).replace(anchorOf(0), '0;') });
  project.commit('Fix the weight', {
    'src/m0.js': sourceOf(0),
    'test/fixed.test.js': testsOf(VITEST.subject, 0, 1),
  });

  const plain = await medianTime(5, () => runPlain(project, VITEST, 'test/fixed.test.js'));
  const ours = await medianTime(5, async () =>
    expect(await project.json('verify', 'HEAD')).toMatchObject({ verdict: 'caught' }),
  );
  reportRatio('vitest4: verify', ours, 'two plain runs of the test file', plain * 2, 1.25);
});
