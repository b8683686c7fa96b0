// Puts one mutant and one test file into the question that the mutant judge answers.
import type { MutantQuestion, Way } from '../../judge/mutant.ts';
import type { Rules } from '../../judge/outcome.ts';
import { isScript } from '../../model/endings.ts';
import { bareName, type TestName } from '../../model/identity.ts';
import type { Variant } from '../../model/variant.ts';
import type { Session } from '../../runners/contract.ts';
import type { MutantCoverage } from '../coverage.ts';
import type { Mutant } from '../mutant.ts';
import type { InstrumentedSource } from '../instrumented-source.ts';

export interface QuestionParts extends Omit<Rules, 'underTest'> {
  instrumented: InstrumentedSource;
  session: Session;
  isolate: boolean;
  /**
   * An unmutated run failed with this source file's switches in place, so its mutants are loaded without
   * switches.
   */
  switchesFailed: boolean;
}

export function questionOf(
  {
    mutant,
    coverage,
    way,
  }: { mutant: Mutant; coverage: Pick<MutantCoverage, 'reach' | 'infected'>; way: Way },
  parts: QuestionParts,
): MutantQuestion {
  const { instrumented, session, assertionErrors, isTestCode } = parts;
  const { file } = mutant;
  const keepsBodiesLocal = session.keepsBodiesLocal ?? false;
  const canSwitch =
    !parts.switchesFailed && mutant.site.switchable && isScript(file) && file in coverage.reach.sources;
  const onlyTypesMatter = coverage.reach.checksTypes && coverage.infected.length === 0;
  let exact: Variant | undefined;
  return {
    file,
    rules: { assertionErrors, isTestCode, underTest: [file] },
    red: redTestsOf(coverage),
    exact: () => (exact ??= [instrumented.exact(mutant, keepsBodiesLocal)]),
    switched: canSwitch
      ? {
          variant: [instrumented.switched(keepsBodiesLocal)],
          active: instrumented.numberOf(mutant),
          baselineSteps: coverage.reach.steps,
          passIsFinal: keepsBodiesLocal && !mutant.mayChangeLinking && !coverage.reach.checksTypes,
        }
      : undefined,
    start: parts.isolate ? 'fresh' : way === 'switched' && onlyTypesMatter ? 'exact' : way,
  };
}

export function redTestsOf({ reach }: Pick<MutantCoverage, 'reach'>): TestName[] {
  return reach.tests.filter(({ state }) => state === 'red').map(bareName);
}
