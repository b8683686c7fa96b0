import type { RunFacts } from '../../model/facts.ts';
import { ABSENT, emptyInputs, type InputRecord, type Observation } from '../../model/inputs.ts';
import { isInstalled, rootRelative, spelledOnDisk } from '../../project/paths.ts';
import { realFile } from '../../project/real-file.ts';

type Lists = Record<'modules' | 'files' | 'absent' | 'elsewhere', Set<string>>;

const READS_CONTENT = new Set<Observation['kind']>(['module', 'file', 'folder', 'names', 'tree']);

/** The record of observations whose paths are absolute. */
export function inputRecord(root: string, seen: readonly Observation[]): InputRecord {
  const record = emptyInputs();
  const lists: Lists = { modules: new Set(), files: new Set(), absent: new Set(), elsewhere: new Set() };
  for (const observation of seen) {
    if ('path' in observation) {
      const isModule = observation.kind === 'module';
      const path = rootRelative(root, isModule ? spelledOnDisk(observation.path) : observation.path);
      const list = !isModule && isInstalled(path) ? undefined : listOf(observation);
      // A loader has followed every link already.
      if (list) lists[list].add(isModule ? path : (realFile(root, path) ?? path));
      record.observations.push({ ...observation, path });
    } else if (observation.kind === 'command') {
      const { by, words, folder } = observation;
      if (by !== 'shared') record.commands.push(words);
      record.observations.push({ ...observation, ...(folder && { folder: rootRelative(root, folder) }) });
    } else {
      record.observations.push(observation);
    }
  }
  const { modules, files, absent, elsewhere } = lists;
  return {
    ...record,
    modules: [...modules],
    files: [...files],
    absent: [...absent],
    elsewhere: [...elsewhere],
  };
}

/** The facts of a run, with what its session's config was made from. */
export function withSharedInputs(facts: RunFacts, { observations }: InputRecord): RunFacts {
  return {
    ...facts,
    inputs: { ...facts.inputs, observations: [...facts.inputs.observations, ...observations] },
  };
}

function listOf(observation: Observation): keyof Lists | undefined {
  const { kind, by } = observation;
  if ('digest' in observation && observation.digest === ABSENT) return by === 'shared' ? undefined : 'absent';
  if (!READS_CONTENT.has(kind)) return undefined;
  if (by && !('replaced' in observation)) return 'elsewhere';
  return kind === 'module' ? 'modules' : 'files';
}
