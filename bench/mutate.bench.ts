import { test } from 'vitest';
import type { MutateAnswer } from '../src/index.ts';
import { measured, reportFigure } from './support/figures.ts';
import { library } from './support/library.ts';
import { VITEST } from './support/peers.ts';

test('the memory of mutate, as the mutants grow', async () => {
  const peakOf = async (modules: number): Promise<[number, string]> => {
    const { megabytes, stdout } = await measured(library(VITEST.subject, modules, 2), 'mutate', '--json');
    const { length } = (JSON.parse(stdout) as MutateAnswer).mutants;
    return [megabytes, `${megabytes.toFixed(0)} MB for ${length} mutants`];
  };
  const [[few, fewText], [many, manyText]] = [await peakOf(7), await peakOf(70)];
  reportFigure(`mutate: ${manyText} over ${fewText}`, many / few, 2);
});
