/** A function that computes its answer once for each argument. */
export function memoized<Argument, Answer>(
  compute: (argument: Argument) => Answer,
): (argument: Argument) => Answer {
  const answers = new Map<Argument, Answer>();
  return (argument) => {
    if (!answers.has(argument)) answers.set(argument, compute(argument));
    return answers.get(argument) as Answer;
  };
}
