// The tools of the MCP server: what each takes, which command it calls, and how its answer reads.
import { accept, type AcceptOptions } from '../commands/accept.ts';
import { check } from '../commands/check.ts';
import { defects } from '../commands/defects.ts';
import { mutate } from '../commands/mutate.ts';
import { prove } from '../commands/prove.ts';
import { run } from '../commands/run.ts';
import type { CommonOptions } from '../commands/shared/context.ts';
import { ANSWERS, type Schema } from '../commands/shared/schemas.ts';
import { status } from '../commands/status.ts';
import { verify } from '../commands/verify.ts';
import { wait } from '../commands/wait.ts';
import { why, type WhyOptions } from '../commands/why.ts';
import {
  briefCheck,
  briefDefects,
  briefLines,
  briefMutants,
  briefResults,
  briefVerify,
  type Brief,
} from '../report/brief.ts';
import { acceptText } from '../report/terminal/accept.ts';
import { checkText } from '../report/terminal/check.ts';
import { defectsText } from '../report/terminal/defects.ts';
import { mutantsText } from '../report/terminal/mutants.ts';
import { resultsText } from '../report/terminal/results.ts';
import { PLAIN, type Style } from '../report/terminal/style.ts';
import { verifyText } from '../report/terminal/verify.ts';
import { whyText } from '../report/terminal/why.ts';

export interface Tool {
  description: string;
  input: Record<string, Schema>;
  required?: string[];
  output: Schema;
  /** The tool runs no test and writes no file. */
  onlyReads?: boolean;
  /** `options` also holds the client's input, which the server has checked against `input`. */
  call(options: CommonOptions): Promise<{ document: object; text(): string; brief(): Brief }>;
}

function calling<Options extends CommonOptions, Document extends object>(
  command: (options: Options) => Promise<Document>,
  text: (document: Document, style: Style) => string,
  brief: (document: Document) => Brief,
): Tool['call'] {
  return async (options) => {
    const document = await command(options as Options);
    return { document, text: () => text(document, PLAIN), brief: () => brief(document) };
  };
}

const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];
const texts = { type: 'array', items: text };
const paths = { ...texts, description: 'From the root. Default: all.' };
const against = { ...text, description: 'Only what differs from the merge base with this ref.' };
const budget = { type: 'number', minimum: 0, description: 'Seconds for mutants.' };

export const TOOLS: Record<string, Tool> = {
  check: {
    description:
      'Reviews the present change: runs tests, proves named defects, mutates changed lines, and finds unexecuted lines and weakened tests. Call it before you finish.',
    input: { against, budget },
    output: ANSWERS.check,
    call: calling(check, checkText, briefCheck),
  },
  status: {
    description: 'The stored test results, and whether they still hold. Runs nothing.',
    input: { paths },
    output: ANSWERS.status,
    onlyReads: true,
    call: calling((options) => status({ paths: [], ...options }), resultsText, briefResults),
  },
  wait: {
    description: 'Waits until the daemon has current results for these files.',
    input: {
      paths,
      limit: { type: 'integer', minimum: 0, maximum: 3_600, description: 'Seconds. Default: 100.' },
    },
    output: ANSWERS.wait,
    onlyReads: true,
    call: calling(wait, resultsText, briefResults),
  },
  prove: {
    description: 'Proves that the test of each named defect fails with that defect.',
    input: { paths, ids: texts, against },
    output: ANSWERS.prove,
    call: calling(prove, defectsText, briefDefects),
  },
  verify: {
    description: 'Runs the tests of a fix on the code before it, to see whether they catch the bug.',
    input: {
      commit: { ...text, description: 'Default: the uncommitted work.' },
      against,
      hunks: { ...flag, description: 'Also undo each hunk alone.' },
    },
    output: ANSWERS.verify,
    call: calling(verify, verifyText, briefVerify),
  },
  mutate: {
    description:
      'Lists the mutants that no test notices. A path may be FILE:LINE. With ids, rechecks only those.',
    input: { paths, ids: texts, against, budget, endless: { enum: ['wait', 'skip'] } },
    output: ANSWERS.mutate,
    call: calling(mutate, mutantsText, briefMutants),
  },
  run: {
    description: 'Runs the test files that edits could affect. Call it after an edit.',
    input: { paths, all: flag },
    output: ANSWERS.run,
    call: calling(run, resultsText, briefResults),
  },
  why: {
    description:
      'Says why a test file is stale, what an edit would rerun, or, for FILE:LINE, which tests execute it.',
    input: { path: text },
    required: ['path'],
    output: ANSWERS.why,
    call: calling((options: WhyOptions) => why(options), whyText, briefLines),
  },
  defects: {
    description:
      'Lists named defects. gaps names the tests and code that have none. repair follows moved code and tests.',
    input: { paths, gaps: flag, repair: flag },
    output: ANSWERS.defects,
    call: calling(defects, defectsText, briefDefects),
  },
  accept: {
    description:
      'Saves killed mutants as named defects or, with equivalent and reason, as ones that no test could tell.',
    input: {
      ids: { ...texts, minItems: 1 },
      test: { ...text, description: 'file > suite > title' },
      equivalent: flag,
      reason: text,
    },
    required: ['ids'],
    output: ANSWERS.accept,
    call: calling((options: AcceptOptions) => accept(options), acceptText, briefLines),
  },
  try: {
    description: 'Proves proposed defects. save keeps those that are detected.',
    input: {
      defects: {
        type: 'array',
        items: { type: 'object' },
        description:
          'Each {id, defect, test: {file, name}, mutation: {file, old, new}}. old must match once.',
      },
      save: flag,
    },
    required: ['defects'],
    output: ANSWERS.prove,
    call: calling(
      ({ defects: proposed, ...options }: CommonOptions & { defects: unknown }) =>
        prove({ ...options, try: { name: 'defects', text: JSON.stringify(proposed, null, 2) } }),
      defectsText,
      briefDefects,
    ),
  },
};

/** Rewrites each command that a text recommends as the tool that does the same. */
export function namingTools(advice: string): string {
  return advice
    .replaceAll(
      /(\b[Rr]un |\b[Uu]se )?`(?:npx )?redproof (\w+)([^`]*)`/g,
      (whole, verb: string | undefined, command: string, rest: string) => {
        const flags = [...rest.matchAll(/--(\w+)/g)].map(([, name = '']) => name);
        const name = flags.includes('try') ? 'try' : command === 'summary' ? 'status' : command;
        const tool = Object.hasOwn(TOOLS, name) ? TOOLS[name] : undefined;
        if (!tool) return whole;
        const members = flags.filter((member) => member in tool.input).map((member) => `\`${member}\``);
        const call = verb === undefined ? '' : /^[A-Z]/.test(verb) ? 'Call ' : 'call ';
        return `${call}the tool \`${name}\`${members.length > 0 ? ` with ${members.join(' and ')}` : ''}`;
      },
    )
    .replaceAll(/--(?:json lists|every shows) all/g, 'the structured content has all');
}
