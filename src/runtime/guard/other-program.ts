// A program other than Node cannot be guarded, so changed code may start it only as the unmutated run did.
import type { ChildProcess } from 'node:child_process';
import { basename } from 'node:path';
import { intercept } from '../intercept.ts';
import { withRealFiles } from '../real-files.ts';
import { pathIn } from './fs-functions.ts';
import type { GuardedRun } from './guarded-run.ts';
import type { Watched } from './journal.ts';
import { programEnded, watchNamedPaths } from './program-paths.ts';
import { generalised, programKey, wordsOf, type Start } from './program-key.ts';

// Taken before any test can fake it.
const { now } = Date;

/** A report quotes this much of a command line. */
const MOST_QUOTED = 300;

export class OtherProgram {
  readonly #run: GuardedRun;
  readonly #start: Start;
  readonly #key: string;
  /** The inputs that the unmutated run gave the same command. Absent if any input is allowed. */
  readonly #inputs: string[] | undefined;
  #watched: Watched[] = [];

  constructor(run: GuardedRun, start: Start) {
    const { permits, allowPrograms } = run.rules;
    run.journal.refresh();
    this.#run = run;
    this.#start = start;
    this.#key = programKey(start, run);
    const [program = ''] = wordsOf(start);
    const names = [program, basename(program), basename(program, '.exe')];
    this.#inputs = names.some((name) => allowPrograms.includes(name))
      ? undefined
      : permits?.programs.filter(({ key }) => key === this.#key).map(({ input }) => input);
  }

  /**
   * Throws if the start is refused. `input` is given if all of it is known now. With `getsFiles`, it is
   * handed files that the run has opened. Gives the id of the activity.
   */
  begin(input: string | undefined, getsFiles: boolean): string {
    const text = this.#generalised(input ?? '');
    if (!this.#allows(text, input !== undefined)) this.#refuse();
    this.#run.share();
    const opened = getsFiles ? [...this.#run.journal.originals.keys()].map((path) => ({ path })) : [];
    this.#watched = [...watchNamedPaths(this.#start, this.#run), ...opened];
    return this.#run.begin({
      unseen: true,
      program: { key: this.#key, input: text },
      watched: this.#watched,
    });
  }

  end(id: string): void {
    this.#run.note(...programEnded(id, now(), this.#watched));
  }

  /** Judges each write to the program's input before the program sees it, and ends the program at one that differs. */
  guardInputOf(child: ChildProcess, id: string): void {
    if (!child.stdin) return;
    let sent = '';
    for (const method of ['write', 'end']) {
      intercept(child.stdin, method, (args, call) => {
        withRealFiles(() => {
          const text = this.#generalised(pathIn(args[0]) ?? '');
          sent += text;
          if (!this.#run.rules.permits) return this.#run.note({ kind: 'input', id, text });
          if (this.#allows(sent, method === 'end')) return;
          child.kill('SIGKILL');
          this.#refuse();
        });
        return call(args);
      });
    }
  }

  #allows(input: string, isWhole: boolean): boolean {
    return this.#inputs?.some((known) => (isWhole ? known === input : known.startsWith(input))) ?? true;
  }

  #generalised(input: string): string {
    return generalised(input, this.#start.cwd, this.#run);
  }

  #refuse(): never {
    const line = wordsOf(this.#start).join(' ').replaceAll(this.#run.rules.root, '.');
    return this.#run.refuse('start', `\`${line.slice(0, MOST_QUOTED)}\``);
  }
}
