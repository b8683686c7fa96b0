import { test } from 'vitest';
import type { MutateAnswer } from '../src/index.ts';
import { measured, reportFigure } from './support/figures.ts';
import { library } from './support/library.ts';
import { VITEST } from './support/peers.ts';

async function memoryFor(modules: number): Promise<{ megabytes: number; text: string }> {
  const { megabytes, stdout } = await measured(library(VITEST.subject, modules, 2), 'mutate', '--json');
  const { length } = (JSON.parse(stdout) as MutateAnswer).mutants;
  return { megabytes, text: `${megabytes.toFixed(0)} MB for ${length} mutants` };
}

test('the memory of mutate, as the mutants grow', async () => {
  const [few, many] = [await memoryFor(10), await memoryFor(100)];
  reportFigure(`mutate: ${many.text} over ${few.text}`, many.megabytes / few.megabytes, 2);
});
