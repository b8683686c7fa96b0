import type { Target } from '../../experiment/engine.ts';
import { usedUnmutated } from '../../judge/unmutated.ts';
import { isScript } from '../../model/endings.ts';
import { BASELINE } from '../../model/experiment.ts';
import type { RunFacts, TestFacts } from '../../model/facts.ts';
import type { Replacement } from '../../model/variant.ts';
import { changedSites, reachCall } from '../../source/probe.ts';
import { withProbes } from '../../source/sites.ts';
import type { Comparison } from '../comparison.ts';
import { ArmFile } from '../arms/file-in-arms.ts';
import type { Hunk } from './hunk.ts';

/** Finds out, by one run of a test file on the fix, which of its tests execute which hunks. */
export class HunkReach {
  readonly #comparison: Comparison;
  readonly #probes = new Map<Hunk, number>();
  readonly #variant: Replacement[] = [];
  readonly #runs = new Map<string, Promise<RunFacts>>();

  constructor(comparison: Comparison, hunks: readonly Hunk[]) {
    this.#comparison = comparison;
    for (const file of new Set(hunks.map((hunk) => hunk.file))) {
      const probes = hunks.flatMap((hunk, probe) => {
        const { text, reverted } = hunk;
        const sites =
          hunk.file === file &&
          text !== undefined &&
          reverted !== undefined &&
          changedSites(file, reverted, text);
        if (!Array.isArray(sites)) return [];
        this.#probes.set(hunk, probe);
        return sites.map((site) => [site, reachCall(probe)] as const);
      });
      const text = hunks.find((hunk) => hunk.file === file)?.text ?? '';
      if (probes.length > 0)
        this.#variant.push({ file, text: withProbes(text, probes), uninstrumented: text });
    }
  }

  run(target: Target): Promise<RunFacts> {
    const key = JSON.stringify([target.file, target.launch]);
    const variant = this.isInMemory(target) ? this.#variant : [];
    const run =
      this.#runs.get(key) ??
      new ArmFile(this.#comparison, target, { guarded: true }).run({ ...BASELINE, variant });
    this.#runs.set(key, run);
    return run;
  }

  /**
   * Whether the tests would see a file that is replaced in memory. They may not if they use what
   * `prepare` built, or if the runner is too old.
   */
  isInMemory({ session }: Target): boolean {
    return session.readsReportOf === undefined && this.#comparison.context.settings.prepare === undefined;
  }

  /** False only where the run shows that the test cannot have depended on the hunk. */
  mayReach(target: Target, run: RunFacts, test: TestFacts | undefined, hunk: Hunk): boolean {
    const { inputs, applied } = run;
    if (!this.isInMemory(target) || hunk.text === undefined || usedUnmutated(hunk.file, inputs)) return true;
    // A test that never got to its end has not shown what it reaches.
    if (test ? test.state === 'interrupted' || test.state === 'not-run' : run.ending.kind !== 'finished')
      return true;
    // A config, a manifest or a file that another program reads can affect a test without being
    // loaded as a module.
    if (!inputs.modules.includes(hunk.file))
      return !this.#probes.has(hunk) && (inputs.commands.length > 0 || !isScript(hunk.file));

    const probe = this.#probes.get(hunk);
    return probe === undefined || !applied.includes(hunk.file) || !test || test.reached.includes(probe);
  }
}

/** Whether a run failed, hung or died before it declared any test. */
export function didNotLoad({ tests, errors, ending }: RunFacts): boolean {
  return tests.length === 0 && (errors.length > 0 || ending.kind !== 'finished');
}
