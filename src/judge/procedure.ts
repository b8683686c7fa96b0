// Lets a judge be written from top to bottom: `const run = yield plan` asks for a run and gets it.
import type { Judge, Run, RunPlan } from '../model/experiment.ts';

export type Procedure<Result> = Generator<RunPlan, Result, Run>;

/** Makes a judge that plays a procedure from its start with the runs so far. The procedure must be pure. */
export function judgeBy<Question, Verdict>(
  procedure: (question: Question) => Procedure<Verdict>,
): Judge<Question, Verdict> {
  return (question, runs) => {
    const playing = procedure(question);
    const last = runs.reduce((_, run) => playing.next(run), playing.next());
    return last.done ? { verdict: last.value } : { run: last.value };
  };
}
