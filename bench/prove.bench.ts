import { expect, test } from 'vitest';
import { medianTime, reportRatio, timed } from './support/figures.ts';
import { defectsOf, library, passCanaries, titleOf } from './support/library.ts';
import { PEERS, runPlain } from './support/peers.ts';

test.each(PEERS)('prove on $subject.title', async (peer) => {
  await passCanaries(peer.subject);
  const project = library(peer.subject, 20, 2);
  const defects = defectsOf(20, 2);
  project.write({ 'all.defects.json': { defects } });

  const one = await medianTime(9, (module) =>
    runPlain(project, peer, `${peer.nameFlag}=${titleOf(module, 0, 0)}`, `test/m${module}.test.js`),
  );
  const ours = await timed(async () =>
    expect(await project.json('prove')).toMatchObject({ counts: { detected: defects.length } }),
  );
  const what = `${peer.subject.title}: prove, ${defects.length} defects`;
  reportRatio(what, ours, 'one process a defect', one * defects.length, peer.prove);
});
