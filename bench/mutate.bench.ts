import { expect, test } from 'vitest';
import type { MutateAnswer } from '../src/index.ts';
import { CLI } from '../test/support/project.ts';
import { reportFigure } from './support/figures.ts';
import { library } from './support/library.ts';
import { VITEST } from './support/peers.ts';

/** V8 lets garbage pile up for as long as it has room, so what a command keeps shows only after a collection. */
const SAY_MEMORY = `data:text/javascript,let kept = 0;
const look = () => { gc(); kept = Math.max(kept, process.memoryUsage().heapUsed); };
setInterval(look, 1000).unref();
process.on('exit', () => { look(); console.error('kept', kept / 1e6, 'peak', process.resourceUsage().maxRSS / 1e3); });`;

async function memoryFor(modules: number): Promise<{ kept: number; text: string }> {
  const project = library(VITEST.subject, modules, 2);
  const { exit, stdout, stderr } = await project.node([
    '--expose-gc',
    '--import',
    SAY_MEMORY,
    CLI,
    'mutate',
    '--json',
  ]).ended;
  expect(exit, stderr).toBe(0);
  const [kept = NaN, peak = NaN] = /kept (\S+) peak (\S+)/.exec(stderr)?.slice(1).map(Number) ?? [];
  const { length } = (JSON.parse(stdout) as MutateAnswer).mutants;
  return { kept, text: `${kept.toFixed(0)} MB kept (${peak.toFixed(0)} MB resident) for ${length} mutants` };
}

test('the memory of mutate, as the mutants grow', async () => {
  const [few, many] = [await memoryFor(10), await memoryFor(100)];
  reportFigure(`mutate: ${many.text} over ${few.text}`, many.kept / few.kept, 2);
});
