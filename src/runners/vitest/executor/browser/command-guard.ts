// Holds the commands that a page runs in the executor, such as `writeFile`, to the guard of the page's run.
import { AsyncLocalStorage } from 'node:async_hooks';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import type { GuardRules } from '../../../../model/guard.ts';
import { scratchFolder } from '../../../../process/scratch.ts';
import { guardFiles } from '../../../../runtime/guard/files.ts';
import { Guard } from '../../../../runtime/guard/guard.ts';
import { GuardedRun, GuardError } from '../../../../runtime/guard/guarded-run.ts';
import { guardPrograms } from '../../../../runtime/guard/programs.ts';
import { guardSignals } from '../../../../runtime/guard/signals.ts';
import { guardSockets } from '../../../../runtime/guard/sockets.ts';
import { withRealFiles } from '../../../../runtime/real-files.ts';
import { GuardFiles, guardPreloadBeside } from '../../../shared/guard-files.ts';

/** The executor serves other runs too, so a run that must be alone gets an error where a test process would be ended. */
export class PageRun extends GuardedRun {
  isOver = false;
  /** Given once the run has begun something that a child could take part in. */
  #childRules: GuardFiles | undefined;
  readonly #guard: CommandGuard;

  constructor(rules: GuardRules, guard: CommandGuard) {
    super(rules, false);
    this.#guard = guard;
  }

  override share(): void {
    if (this.rules.alone) return;
    this.note({ kind: 'crowded' });
    throw new GuardError('Redproof repeats this run alone');
  }

  /** The children of all commands read one file of rules, which can serve only a run that is alone. */
  override begin(...activity: Parameters<GuardedRun['begin']>): string {
    this.share();
    (this.#childRules ??= this.#guard.childRules()).set(this.rules);
    return super.begin(...activity);
  }

  close(): void {
    this.isOver = true;
    this.#childRules?.set('closed');
  }
}

/** Judges only the calls that a command sets going. Made before the config loads, so that no code keeps an unguarded function. */
export class CommandGuard extends Guard {
  readonly #current = new AsyncLocalStorage<PageRun>();
  #childRules: GuardFiles | undefined;

  constructor() {
    super({ rulesFile: '', runnerFolders: [] }, '');
    for (const install of [guardFiles, guardPrograms, guardSignals, guardSockets]) install(this);
    syncBuiltinESMExports();
  }

  within<T>(run: PageRun | undefined, work: () => T): T {
    return run ? this.#current.run(run, work) : work();
  }

  override judge<T>(work: (run: GuardedRun) => T): T | undefined {
    const run = this.#current.getStore();
    if (!run) return undefined;
    if (run.isOver) throw new GuardError('Redproof refuses this call, as its run is over');
    return this.#current.exit(() => withRealFiles(() => work(run)));
  }

  override isUnderWay(run: GuardedRun): boolean {
    return run instanceof PageRun && !run.isOver;
  }

  childRules(): GuardFiles {
    if (this.#childRules) return this.#childRules;
    const folder = scratchFolder('commands').path;
    Object.assign(this, { preload: guardPreloadBeside(join(folder, 'children')) });
    return (this.#childRules = new GuardFiles(folder, 'closed', { hasEvents: false }));
  }
}
