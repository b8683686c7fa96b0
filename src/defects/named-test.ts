// Finds the test that a definition names.
import type { Definition } from '../definitions/definition.ts';
import type { Target } from '../experiment/engine.ts';
import type { RunFacts } from '../model/facts.ts';
import { sameName, type TestName } from '../model/identity.ts';
import { nearestWord } from '../project/suggestion.ts';
import type { DefectFinding } from './evidence.ts';
import type { Obstacle } from './reasons.ts';

/** The ways to run a definition's test file: one for each launch, all in one runner project. */
export function targetsFor({ test }: Definition, targets: readonly Target[]): Target[] | DefectFinding {
  if (targets.length === 0) return invalid('not-collected');
  const projects = [...new Set(targets.map(({ file }) => file.project))];
  const listed = projects.map((project) => JSON.stringify(project)).join(', ');
  if (test.project === undefined) {
    const several = `The projects ${listed} all run its file; choose one with "project".`;
    return projects.length === 1 ? [...targets] : invalid('ambiguous-test', several);
  }
  const chosen = targets.filter(({ file }) => file.project === test.project);
  return chosen.length > 0 ? chosen : invalid('no-such-project', `The file is collected by ${listed}.`);
}

/** The test that a definition names, among those that an unmutated run declared. */
export function namedTest({ test }: Definition, baseline: RunFacts): TestName | DefectFinding {
  const { name, occurrence } = test;
  const namesakes = baseline.tests.filter((candidate) => sameName(candidate.name, name)).length;
  // A file that did not load declares no tests. Assume that the test exists, so that the judge
  // reports it as red.
  const unread = baseline.errors.some(({ phase }) => phase === 'load') || baseline.ending.kind !== 'finished';
  if (namesakes === 0)
    return unread ? { name, occurrence: 1 } : invalid('no-such-test', suggestion(name, baseline));
  if (occurrence === undefined && namesakes > 1) {
    return invalid('ambiguous-test', `Choose one of the ${namesakes} with "occurrence".`);
  }
  if ((occurrence ?? 1) > namesakes)
    return invalid('no-such-test', `The last occurrence of that name is ${namesakes}.`);
  return { name, occurrence: occurrence ?? 1 };
}

function suggestion(name: string[], { tests }: RunFacts): string {
  const spelled = tests.map((test) => JSON.stringify(test.name));
  const joined = name.join(' ').replaceAll(' > ', ' ');
  const lacksSuites = tests.findIndex(
    (test) => test.name.at(-1) === name.at(-1) || test.name.join(' ') === joined,
  );
  const nearest = spelled[lacksSuites] ?? nearestWord(JSON.stringify(name), spelled);
  return nearest ? `Did you mean ${nearest}?` : 'A name lists the suites, then the title.';
}

function invalid(reason: Obstacle, detail?: string): DefectFinding {
  return { state: 'invalid-definition', reason, detail, eligible: false };
}
