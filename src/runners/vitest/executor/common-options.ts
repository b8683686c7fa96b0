import { parseArgs } from 'node:util';
import type * as VitestNode from 'vitest/node';

type Parsed = ReturnType<typeof VitestNode.parseCLI>;

const TEXT = { type: 'string' } as const;
const FLAG = { type: 'boolean' } as const;

/** The first releases of Vitest 1 export no parser. This one throws for any option but the common ones. */
export function parseCommonOptions(args: string[]): Parsed {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      config: { ...TEXT, short: 'c' },
      root: { ...TEXT, short: 'r' },
      ...Object.fromEntries(['dir', 'mode', 'environment', 'reporter', 'pool'].map((name) => [name, TEXT])),
      ...Object.fromEntries(
        ['run', 'watch', 'globals', 'dom', 'coverage', 'silent', 'passWithNoTests'].map((name) => [
          name,
          FLAG,
        ]),
      ),
    },
  });
  const { coverage, ...others } = values as Record<string, unknown>;
  return {
    filter: positionals.filter((word, index) => index > 0 || !/^(?:run|watch|dev)$/.test(word)),
    options: { ...others, ...(coverage === true && { coverage: { enabled: true } }) },
  };
}
