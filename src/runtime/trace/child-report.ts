// How a process or thread that a test has started reports its inputs, and gets the run's variant.
import { appendFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isScript } from '../../model/endings.ts';
import type { Observation } from '../../model/inputs.ts';
import { isOwnFile } from '../own-files.ts';
import { Probes } from '../probes.ts';
import { withRealFiles } from '../real-files.ts';
import { VariantTexts } from '../variant-texts.ts';
import { logBeside, receiveVariant } from './child-variant.ts';
import type { ChildObserver } from './children.ts';
import { FileLog } from './file-log.ts';
import { traceFiles } from './files.ts';
import { FunctionHits } from './function-hits.ts';
import { TSX_FILES } from './loaders.ts';

/** Ends each replaced script, to show in the compiled code that no loader took the original from a cache. */
export const MARK = '__redproof_variant__';

const append = appendFileSync;
const { stringify } = JSON;

export interface ChildReport {
  /** Absolute paths with their text for this run. */
  variant: ReadonlyMap<string, string>;
  log: () => FileLog | undefined;
  /** Records a module of the project, and gives its text for this run unless that is the one on disk. */
  textOf: (path: string) => string | undefined;
  children: ChildObserver;
}

/** Begins to record what this thread does through `fs`. */
export function reportAsChild(preload: string): ChildReport {
  const { texts, active, report } = receiveVariant(preload);
  const variant = new VariantTexts(texts);
  const folder = dirname(preload);
  let isWriting = false;
  const writing = (write: () => void): void => {
    isWriting = true;
    try {
      withRealFiles(write);
    } catch {
      // The run is over and its folder is gone.
    }
    isWriting = false;
  };
  const send = (observation: Observation): void => {
    // No changed text may reach the cache of tsx, which is about to read this variable.
    if (variant.size > 0 && observation.kind === 'installed' && TSX_FILES.test(observation.path))
      process.env['TSX_DISABLE_CACHE'] = '1';
    // A thread also loads the preloads of the test process.
    if (pathsIn(observation).some((path) => path.startsWith(folder) || isOwnFile(path))) return;
    writing(() => append(logBeside(preload), `${stringify({ ...observation, by: 'child' })}\n`));
  };
  const files = new FileLog(send, { isChild: true });
  const replaced = new FileLog((seen) => send(seen.kind === 'module' ? { ...seen, replaced: true } : seen));

  files.observe({
    kind: 'reporter',
    names: [...process.argv.map((word) => basename(word)), basename(process.execPath, '.exe')],
  });
  if (variant.size > 0) offerProbes(active, (probe) => writing(() => report(probe)));
  const log = (): FileLog | undefined => (isWriting ? undefined : files);
  const textOf = (path: string): string | undefined => {
    const text = files.isOwn(path) ? undefined : variant.get(path);
    (text === undefined ? files : replaced).load(path);
    return text !== undefined && isScript(path) ? `${text}\n;"${MARK}";\n` : text;
  };
  traceFiles({ log, isTool: () => false, loaderFiles: TSX_FILES, load: textOf });
  const children: ChildObserver = {
    preload: () => preload,
    hasVariant: () => variant.size > 0,
    started: (command) => files.observe(command),
    loaderFiles: TSX_FILES,
  };
  return { variant, log, textOf, children };
}

function offerProbes(active: number | undefined, report: (probe: number) => void): void {
  const reported = new Set<number>();
  // What a child loads counts as a whole, so the functions that run in it need no report.
  const functions = new FunctionHits(() => undefined);
  functions.watchSourceText(Function.prototype);
  const probes = new Probes(functions, (probe) => {
    if (reported.size < reported.add(probe).size) report(probe);
  });
  probes.begin({ active });
  probes.offerTo(globalThis);
}

function pathsIn(observation: Observation): string[] {
  if (!('path' in observation)) return [];
  return 'specifier' in observation ? [observation.path, observation.specifier] : [observation.path];
}
