// Reaches the real disk from a process in which a test has put another file system below `fs`.
type Binding = Record<string, unknown>;

// Taken before any test can replace them.
const { keys } = Object;
const { deleteProperty, set } = Reflect;

/** The native functions in which every call of `fs` ends. Packages such as mock-fs replace them. */
const binding = fileBinding();
const original: Binding = { ...binding };

/**
 * Runs synchronous work against the real file system, whatever a test has done to
 * `process.binding('fs')`, and then gives the test its own functions back.
 */
export function withRealFiles<T>(work: () => T): T {
  const replaced = replacedMembers();
  if (!replaced) return work();
  for (const name of keys(replaced)) put(name, original[name]);
  try {
    return work();
  } finally {
    for (const name of keys(replaced)) put(name, replaced[name]);
  }
}

/** Whether a test has changed what lies below `fs`, so that its calls may never reach the disk. */
export function areFilesReplaced(): boolean {
  return replacedMembers() !== undefined;
}

/** An added member counts too: a package that was loaded before this file keeps its switch in one. */
function replacedMembers(): Binding | undefined {
  let replaced: Binding | undefined;
  for (const name in binding) {
    if (binding[name] !== original[name]) (replaced ??= {})[name] = binding[name];
  }
  return replaced;
}

function put(name: string, value: unknown): void {
  if (value === undefined) deleteProperty(binding, name);
  else set(binding, name, value);
}

function fileBinding(): Binding {
  const node = process as NodeJS.Process & { binding(name: string): Binding };
  // Under `--pending-deprecation` the call would print a warning that the plain run does not print.
  const silenced = !process.noDeprecation && set(process, 'noDeprecation', true);
  try {
    return node.binding('fs');
  } catch {
    // Node's permission model refuses the call, to a test as well.
    return {};
  } finally {
    if (silenced) deleteProperty(process, 'noDeprecation');
  }
}
