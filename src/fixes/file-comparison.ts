// Takes one test file through the stages of `verify`. It opens the arms that the fix judge asks to run in.
import type { Target } from '../experiment/engine.ts';
import type { NextStep } from '../experiment/run-loop.ts';
import {
  attemptsIn,
  factsOf,
  failingIn,
  readingsOf,
  type FixEvidence,
  type OldArm,
  type OldRuns,
} from '../judge/fix-evidence.ts';
import { confirmFailures, controlOnFix, runOnFix, runOnOldCode } from '../judge/fix-stages.ts';
import type { Doubt, FixFacts, Reading } from '../judge/fix.ts';
import { BASELINE } from '../model/experiment.ts';
import type { RunFacts, TestFacts } from '../model/facts.ts';
import { bareName } from '../model/identity.ts';
import { orRefusal, Refusal } from '../model/refusal.ts';
import { counterpartIn, type Comparison, type MaybeArm } from './comparison.ts';
import type { Arm } from './arms/arms.ts';
import type { LackingFile } from './arms/checkout.ts';
import { ArmFile } from './arms/file-in-arms.ts';
import { lackingUsedBy } from './arms/lacking-use.ts';
import { liveFileIn } from './arms/working-tree-use.ts';
import { isBridgeable, missingOnBaseIn, type MissingOnBase } from './bridge/missing-on-base.ts';
import { oldCodeOf } from './old-code.ts';
import { restoreTitles, retitledIn } from './steady-titles.ts';

/** Ways of failing that something missing explains, even where the test's text does not show it. */
const MAY_MISS_NEW_CODE: readonly Doubt[] = [
  'base-not-loaded',
  'base-not-collected',
  'base-skipped',
  'base-hook-failed',
  'thrown-by-test',
];

/** One test file, as one launch and runner project run it, on the fix and on the old code. */
export class FileComparison {
  readonly target: Target;
  /** The first run on the fix. */
  readonly first: RunFacts;
  /** As the fix declares them. */
  readonly tests: readonly TestFacts[];
  readonly #comparison: Comparison;
  readonly #file: ArmFile;
  readonly #arms = new Map<OldArm, Arm>();
  /** The places of the tests whose title differs in each run. */
  #retitled: number[] = [];
  #evidence: FixEvidence;
  #missing = new Map<number | undefined, MissingOnBase>();

  /** With `keep`, the first process stays for the control on the fix, which then costs little. */
  static async onFix(comparison: Comparison, target: Target, keep: boolean): Promise<FileComparison> {
    const file = new ArmFile(comparison, target, { guarded: false, keepsFirstProcess: keep });
    // One file leaves a core idle, on which the processes for the base and its confirming run can start.
    if (keep) spareIn(comparison.base, target, 1);
    const evidence = await file.decide((runs) => runOnFix(comparison.rules, runs));
    if (keep) spareIn(comparison.base, target, 2);
    return new FileComparison(comparison, file, evidence);
  }

  private constructor(comparison: Comparison, file: ArmFile, evidence: FixEvidence) {
    const { first, tests, stopped } = evidence;
    this.target = file.tested.target;
    this.first = first;
    this.tests = tests;
    this.#comparison = comparison;
    this.#file = file;
    this.#evidence = evidence;
    // The wait for a test that stopped the process is no measure of the file.
    const durationMs = tests.reduce((sum, test) => sum + test.durationMs, 0);
    file.tested.baseline = stopped.length > 0 ? { ...first, durationMs } : first;
  }

  /** Runs the file on the base, and settles which tests are to be judged on the bridge instead. */
  async onBase(times: number): Promise<void> {
    const { green } = this.#evidence;
    if (green.length === 0) return;
    const { base, fix, addedCode, isHelper } = this.#comparison;
    await this.#runIn('base', base, times);
    await this.#findRetitled();
    const search = {
      addedCode,
      isHelper,
      fix: fix.modules,
      base: base instanceof Refusal ? undefined : base.modules,
    };
    this.#missing = missingOnBaseIn(
      this.target.file.file,
      this.tests.map(({ line }) => line),
      search,
    );
    if (!isBridgeable(addedCode)) return;
    const needsBridge = (test: TestFacts): boolean =>
      this.missingAt(test.line) !== undefined ||
      readingsOf(this.#evidence, 'base', test).some(mayMissNewCode);
    this.#evidence = { ...this.#evidence, bridged: new Set(green.filter(needsBridge)) };
  }

  /** Runs the file on the bridge, if a test is judged there or its failure on the base needs checking. */
  async onBridge(times: number): Promise<void> {
    const evidence = this.#evidence;
    if (evidence.bridged.size > 0 || (failingIn(evidence, 'base').length > 0 && this.#mayHaveUsedNewCode()))
      await this.#runIn('bridge', await this.#comparison.bridge(), times);
  }

  async confirm(arm: OldArm): Promise<void> {
    const question = { evidence: this.#evidence, arm };
    this.#evidence = await this.#decide((runs) => confirmFailures(question, runs));
  }

  /** The last stage. `crowded` says that other files ran beside the first run, and may have made a test red. */
  async backOnFix(times: number, crowded: boolean): Promise<void> {
    const question = { evidence: this.#evidence, times, crowded };
    this.#evidence = await this.#decide((runs) => controlOnFix(question, runs));
    this.#file.close();
  }

  factsOf(test: TestFacts): FixFacts {
    return { ...factsOf(this.#evidence, test), unbridgeable: this.#missing.get(test.line)?.unbridgeable };
  }

  /** What the base lacks of the things that the test at a line names. */
  missingAt(line: number | undefined): string | undefined {
    return this.#missing.get(line)?.bridgeable;
  }

  /** A file of the user's own tree that one of the runs used. */
  liveFile(): string | undefined {
    const { fix, locations } = this.#comparison;
    const onOldCode = this.#oldRuns().map(({ facts, arm }) => liveFileIn(facts, arm.root, locations));
    return onOldCode.find(Boolean) ?? liveFileIn(this.first, fix.root, locations);
  }

  /** A file that one of the runs wanted and the clone lacks. One that the arms do not lack alike comes first. */
  unfetched(): (LackingFile & { alike: boolean }) | undefined {
    const { fix, files } = this.#comparison;
    const onFix = lackingUsedBy(this.first, fix.lacking);
    const onOldCode = this.#oldRuns().flatMap(({ facts, arm }) => lackingUsedBy(facts, arm.lacking));
    const wanted = [...onFix, ...onOldCode].map((one) => ({
      ...one,
      alike:
        onFix.some(({ file }) => file === one.file) &&
        !files.some(({ file, role }) => file === one.file && role !== 'test'),
    }));
    return wanted.find(({ alike }) => !alike) ?? wanted[0];
  }

  #oldRuns(): { facts: RunFacts; arm: Arm }[] {
    return [...this.#arms].flatMap(([name, arm]) =>
      attemptsIn(this.#evidence[name]).flatMap(({ attempt }) => attempt.map(({ facts }) => ({ facts, arm }))),
    );
  }

  /** A title that the base lacks may come from the change, so only a second run on the fix tells. */
  async #findRetitled(): Promise<void> {
    const onBase = this.#oldRuns().map(({ facts }) => facts);
    if (!onBase.some((facts) => retitledIn(facts, this.first).length > 0)) return;
    const skip = this.#evidence.stopped.map(bareName);
    this.#retitled = retitledIn(
      await this.#file.run({ ...BASELINE, arm: 'fix', tests: { skip } }),
      this.first,
    );
    for (const facts of onBase) restoreTitles(facts, this.first, this.#retitled);
  }

  #decide<Verdict>(nextStep: NextStep<Verdict>): Promise<Verdict> {
    return this.#file.decide((runs) => {
      for (const { facts } of this.#retitled.length > 0 ? runs : [])
        restoreTitles(facts, this.first, this.#retitled);
      return nextStep(runs);
    });
  }

  async #runIn(name: OldArm, arm: MaybeArm, times: number): Promise<void> {
    const question = {
      evidence: { ...this.#evidence, [name]: await this.#open(name, arm) },
      arm: name,
      times,
    };
    this.#evidence = await this.#decide((runs) => runOnOldCode(question, runs));
  }

  async #open(name: OldArm, arm: MaybeArm): Promise<OldRuns> {
    const { context, files, fix } = this.#comparison;
    if (arm instanceof Refusal) return { doubt: 'base-not-loaded', detail: arm.message };
    const target = await orRefusal(counterpartIn(arm, this.target));
    context.signal.throwIfAborted();
    if (target instanceof Refusal) return { doubt: 'base-not-loaded', detail: target.message };
    if (!target) return { doubt: 'base-not-collected' };
    this.#file.place(name, arm, target);
    this.#arms.set(name, arm);
    return { code: oldCodeOf(files, arm.modules, fix.modules), attempts: [] };
  }

  /** A computed name, a glob or a spawned program reaches new code without the test's text showing it. */
  #mayHaveUsedNewCode(): boolean {
    const { modules, files, elsewhere, commands } = this.first.inputs;
    const { addedCode } = this.#comparison;
    const used = new Set([...modules, ...files, ...elsewhere]);
    // What `prepare` built, or another program read, cannot be traced back to its source.
    if (commands.length > 0 || this.#comparison.context.settings.prepare !== undefined)
      return isBridgeable(addedCode);
    return [...addedCode.files, ...addedCode.modules].some(({ file }) => used.has(file));
  }
}

function spareIn(arm: MaybeArm, onFix: Target, count: number): void {
  if (arm instanceof Refusal) return;
  // The run in that arm meets the same error.
  counterpartIn(arm, onFix).then(
    (target) => target?.session.spare?.(target.file, count),
    () => undefined,
  );
}

function mayMissNewCode(reading: Reading): boolean {
  return reading.kind === 'doubt' && MAY_MISS_NEW_CODE.includes(reading.doubt);
}
