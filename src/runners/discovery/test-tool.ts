// How a test tool shows in a project's scripts, manifests and config files. Discovery reads these signs.

export interface TestTool {
  /** Its name in the settings, in answers and in the store. */
  name: string;
  /** Other names that the settings may use, in lower case. */
  aliases?: string[];
  /** The programs that start it, each with its subcommand where it needs one, as in `bun test`. */
  commands: string[];
  /** Its subcommands that run no tests, such as one for benchmarks. */
  otherSubcommands?: string[];
  /** Programs that only wrap it. Each function turns that program's arguments into the command that it runs. */
  wrappers?: Record<string, (args: string[]) => string[]>;
  /** The package that a project depends on to get it. */
  package?: string;
  /** The names of the config files that it finds by itself. */
  config?: RegExp;
  /** The names that people give a config which they must point it to, such as `jest.unit.js`. */
  customConfig?: RegExp;
  /** Another tool's config, which it reads where it has none of its own. */
  sharedConfig?: { name: RegExp; configuresTests(text: string): boolean };
  /** The member of `package.json` that configures it. */
  member?: string;
}
