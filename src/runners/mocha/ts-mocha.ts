// The program ts-mocha starts Mocha with a preload of its own, and hands it a few options as variables.

const VARIABLES: Record<string, string> = {
  '--type-check': 'TS_TYPE_CHECK=true',
  '--paths': 'TS_CONFIG_PATHS=true',
};

export function tsMochaAsMocha(args: string[]): string[] {
  const at = args.findIndex((word) => word === '-p' || word === '--project');
  // The second name is that of its older versions.
  const names = at === -1 ? [] : ['TS_NODE_PROJECT', '_TS_PROJECT_PATH__'];
  const rest = at === -1 ? args : args.toSpliced(at, 2);
  return [
    ...names.map((name) => `${name}=${args[at + 1] ?? ''}`),
    ...rest.flatMap((word) => VARIABLES[word] ?? []),
    'mocha',
    '--require',
    'ts-mocha',
    ...rest.filter((word) => !(word in VARIABLES)),
  ];
}
