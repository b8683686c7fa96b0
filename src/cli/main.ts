import { runCli } from './run-cli.ts';

// Output is flushed by now, and nothing that is still open may keep the process alive.
process.exit(await runCli(process.argv.slice(2)));
