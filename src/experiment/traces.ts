import type { InputRecord } from '../model/inputs.ts';
import { isUnder } from '../project/paths.ts';

/** Whether some runs of one test file may have left something outside their process, for a later one to find. */
export class Traces {
  #certain = false;
  readonly #appended = new Set<string>();
  readonly #read = new Set<string>();

  constructor(...records: InputRecord[]) {
    for (const record of records) this.take(record);
  }

  /** A log that is only appended to is no trace, unless one of the runs read it. */
  get any(): boolean {
    return (
      this.#certain || [...this.#appended].some((log) => [...this.#read].some((path) => isUnder(path, log)))
    );
  }

  take({ commands, observations }: InputRecord): void {
    this.#certain ||= commands.length > 0;
    for (const seen of observations) {
      if (seen.by) continue;
      if (seen.kind === 'written' || seen.kind === 'trace') this.#certain = true;
      else if (seen.kind === 'appended') this.#appended.add(seen.path);
      else if ('path' in seen && /^(?:module|file|size|tree)$/.test(seen.kind)) this.#read.add(seen.path);
    }
  }
}
