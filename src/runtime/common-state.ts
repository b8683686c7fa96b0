// Tells whether a test file has changed what every other file in its process would see.

// Taken before they are traced, or replaced by a test.
const { env } = process;
const cwd = process.cwd.bind(process);
const { getOwnPropertyDescriptor, is, keys } = Object;

/** Gives a function that says whether a global, a variable or the working folder has changed since now. */
export function watchCommonState(): () => boolean {
  const before = commonState();
  return () => {
    const now = commonState();
    return now.size !== before.size || [...now].some(([name, value]) => !is(value, before.get(name)));
  };
}

function commonState(): Map<string, unknown> {
  return new Map([
    ...keys(globalThis).map((name): [string, unknown] => [
      `global ${name}`,
      getOwnPropertyDescriptor(globalThis, name)?.value,
    ]),
    ...keys(env).map((name): [string, unknown] => [`variable ${name}`, env[name]]),
    ['folder', cwd()],
  ]);
}
