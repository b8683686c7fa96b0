// Environment variables, whose names Windows compares without letter case. A copy of `process.env` does not.

type Variables<Value> = Readonly<Record<string, Value>>;

/** The same text for all spellings of one variable's name. */
export function variableKey(name: string): string {
  return process.platform === 'win32' ? name.toUpperCase() : name;
}

/** The name under which `variables` has the variable, or else the name as given. */
export function nameIn(variables: Variables<unknown>, name: string): string {
  if (process.platform !== 'win32' || Object.hasOwn(variables, name)) return name;
  return Object.keys(variables).find((other) => variableKey(other) === variableKey(name)) ?? name;
}

export function variableIn<Value>(variables: Variables<Value>, name: string): Value | undefined {
  const own = nameIn(variables, name);
  // A test may have read an inherited member, such as `hasOwnProperty`.
  return Object.hasOwn(variables, own) ? variables[own] : undefined;
}

/** Each variable once, with its value in the last layer that has it. */
export function layered<Value>(...layers: Variables<Value>[]): Record<string, Value> {
  const all = new Map<string, [name: string, value: Value]>();
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer)))
    all.set(variableKey(name), [all.get(variableKey(name))?.[0] ?? name, value]);
  return Object.fromEntries(all.values());
}
