// The program ts-mocha starts Mocha with a preload of its own, and hands it a few options as variables.

const VARIABLES: Record<string, string> = {
  '--type-check': 'TS_TYPE_CHECK=true',
  '--paths': 'TS_CONFIG_PATHS=true',
};

export function tsMochaAsMocha(args: string[]): string[] {
  const at = args.findIndex((word) => word === '-p' || word === '--project');
  const project = at === -1 ? [] : [`_TS_PROJECT_PATH__=${args[at + 1] ?? ''}`];
  const rest = at === -1 ? args : args.toSpliced(at, 2);
  return [
    ...project,
    ...rest.flatMap((word) => VARIABLES[word] ?? []),
    'mocha',
    '--require',
    'ts-mocha',
    ...rest.filter((word) => !(word in VARIABLES)),
  ];
}
