// How node:test is started for a project whose test script Redproof cannot read.
import type { Launch } from '../../model/workspace.ts';
import type { Manifest } from '../../project/manifest.ts';

const NAMES = ['*[._-]{test,spec}', 'test', 'test-*', '{test,tests,__tests__}/**/*'];

/** Node's own patterns lack `*.spec.js`, which wrappers run too, and TypeScript where it needs a loader. */
export function guessedLaunch({ dependencies }: Manifest): Pick<Launch, 'args' | 'nodeOptions'> {
  const hasLoader = dependencies.has('tsx');
  const runsTypes = hasLoader || Boolean(Reflect.get(process.features, 'typescript'));
  const extensions = `{js,mjs,cjs${runsTypes ? ',ts,mts,cts' : ''}}`;
  return {
    args: NAMES.map((name) => `**/${name}.${extensions}`),
    nodeOptions: hasLoader ? ['--import', 'tsx'] : [],
  };
}
