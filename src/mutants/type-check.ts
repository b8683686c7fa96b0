// Checks the types of a mutant that was killed behind its switch, where a type checker never saw it.
import type { Engine } from '../experiment/engine.ts';
import { firstRunLimit } from '../experiment/limits.ts';
import { bareName, type TestFile } from '../model/identity.ts';
import { Refusal } from '../model/refusal.ts';
import { mutatedText, type Mutant, type Source } from './mutant.ts';
import type { MutantStore } from './store.ts';

/**
 * Throws a `Refusal` if the test file does not load with the mutant's own text. As a named defect, such a
 * mutant would never reach its test.
 */
export async function refuseIfTypesFail(
  { mutant, source, killer }: { mutant: Mutant; source: Source; killer: TestFile },
  mutantStore: MutantStore,
  engine: Engine,
): Promise<void> {
  for (const fileState of mutantStore.fileStates) {
    const { workspace, project, file, launchFiles } = fileState;
    const { reach } = mutantStore.reachOf(fileState) ?? {};
    if (file !== killer.file || project !== killer.project || !reach?.checksTypes) continue;
    const session = await engine.session(launchFiles.workspace, launchFiles.launch);
    const { errors } = await engine.run(
      {
        file: { workspace, project, file },
        workspace: launchFiles.workspace,
        launch: launchFiles.launch,
        session,
      },
      {
        variant: [{ file: source.file, text: mutatedText(source.text, mutant) }],
        skip: reach.tests.map(bareName),
        guard: 'changed',
        limit: firstRunLimit(engine.options.timeoutMs),
      },
    );
    const error = errors.find(({ phase }) => phase === 'load');
    if (!error) continue;
    throw new Refusal(
      'needs-test',
      `The type checker rejects the mutant ${mutant.id}, so ${file} does not load with it: ${error.message.split('\n')[0]}`,
      'The types already guard against it. Accept another mutant.',
    );
  }
}
