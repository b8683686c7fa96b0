// A workspace, and the ways in which its test script starts the runner.

/** One way in which a workspace's test script starts its runner. */
export interface Launch {
  /** The words after the runner's name. */
  args: string[];
  /** Variables that the script sets. */
  env: Record<string, string>;
  /** Variables that the script removes, if there are any. One that is also in `env` counts as set. */
  unset?: string[];
  /** Options given to Node itself. */
  nodeOptions: string[];
  /** From the settings: the runner's config file, relative to the workspace. It outranks one in `args`. */
  config?: string;
  /** From the settings: patterns of the test files, relative to the workspace. They replace the runner's own. */
  patterns?: string[];
  /** Given if it starts another runner than the workspace's first. */
  runner?: string;
  /** No script, config or setting says which files are tests, so only those that show it are run. */
  isGuessed?: true;
  /** The folder has a config of the runner, and its test script starts only programs that Redproof does not know. */
  isWrapped?: true;
}

/** A folder with its own runner config or test script. */
export interface Workspace {
  /** The workspace's root-relative folder, `.` for the root. */
  name: string;
  /** Looked up in `runners/`; other code only passes it on or prints it. */
  runner: string;
  /** Never empty. A script that runs the suite in three time zones gives three. */
  launches: Launch[];
  /** True if only a config marks it, so that an outer workspace may run it as a nested project. */
  configOnly: boolean;
  /** The most test processes that may run in it at once. */
  jobs?: number;
}

/** What a launch does to the variables. One that it removes is undefined. */
export function variablesOf({ env, unset = [] }: Launch): Record<string, string | undefined> {
  return { ...Object.fromEntries(unset.map((name) => [name, undefined])), ...env };
}
