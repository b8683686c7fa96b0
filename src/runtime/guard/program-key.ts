// Describes the start of a program so that two runs which start it in the same way give the same text.
import { tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { isShell, shellLineIn } from '../../model/shell-command.ts';
import { variableIn } from '../../process/variables.ts';
import { liesIn } from '../../project/paths.ts';
import { bytesFrom, pathAndParents, realPlace, statusAt } from './disk.ts';
import type { GuardedRun } from './guarded-run.ts';

/** One start of a child process. */
export interface Start {
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, unknown>;
}

/** Runners number their workers in these, and Node, Bun and Redproof pass their own settings in them. */
const BOOKKEEPING =
  /_(?:WORKER|POOL)_ID$|^NODE_(?:OPTIONS|CHANNEL_\w+|V8_COVERAGE)$|^BUN_(?:JSC_useTailCalls|RUNTIME_TRANSPILER_CACHE_PATH)$/;
/** A word that may be a path. It includes what a shell would expand, so that a pattern is never taken for a path. */
const WORD = sep === '/' ? /[^\s'"=:;,|&<>()]+/g : /(?:[A-Z]:(?=[\\/]))?[^\s'"=:;,|&<>()]+/gi;
const EXPANDS = /[*?[\]{}$`%]|^~/;

const SHELL_SYNTAX = sep === '/' ? /[;&|<>$`()\n]|\\["']/ : /[;&|<>$`()\n%^]|\\["']/;
/** Quoted text in which a shell expands nothing. */
const PLAIN_QUOTE = sep === '/' ? /(?<!\\)(?:'[^']*'|"[^"$`\\]*")/g : /"[^"%]*"/g;
/** Any variable but those that choose the program or what it loads first. */
const HARMLESS_ASSIGNMENT = /^(?!PATH=|NODE_OPTIONS=)\w+=/;
const MOST_SCRIPT_BYTES = 64 * 1024;

const inherited = { ...process.env };
const temporaryFolder = realPlace(tmpdir(), true);
const { stringify } = JSON;

/** A variable that the code sets is an input of the program like any argument. */
export function programKey(start: Start, run: GuardedRun): string {
  const { file, args, cwd, env } = start;
  const variables = [...new Set([...Object.keys(inherited), ...Object.keys(env)])]
    .filter((name) => variableIn(env, name) !== variableIn(inherited, name) && !BOOKKEEPING.test(name))
    .toSorted()
    .map((name) => (name in env ? `${name}=${String(env[name])}` : name));
  const general = (text: string): string => generalised(text, cwd, run);
  return stringify([
    general(cwd),
    [file, ...args].map(general),
    variables.map(general),
    general(ownScript(start, run)),
  ]);
}

/** Puts fixed words in the place of the root, and of the paths and ports that are the run's own. */
export function generalised(text: string, cwd: string, run: GuardedRun): string {
  const { journal, rules } = run;
  // These may hold spaces, and so be more than one word.
  const own = [...journal.temporaries].reduce((rest, path) => rest.replaceAll(path, '$OWN'), text);
  return own
    .replaceAll(rules.root, '\0')
    .replace(
      WORD,
      (word) =>
        ownPathIn(
          word.replace('\0', () => rules.root),
          cwd,
          run,
        ) ?? word,
    )
    .replaceAll('\0', '$ROOT')
    .replace(/\b\d{4,5}\b/g, (digits) => (journal.ports.has(Number(digits)) ? '$PORT' : digits));
}

function ownPathIn(word: string, cwd: string, { journal, rules }: GuardedRun): string | undefined {
  if (EXPANDS.test(word) || word.includes('\0')) return undefined;
  if (!isAbsolute(word) && journal.createdAround(realPlace(cwd, true))) return undefined;
  const path = realPlace(resolve(cwd, word), true);
  const created = journal.createdAround(path);
  if (created !== undefined) return `$OWN/${relative(created, path)}`;
  // The program itself may be the one to create a path with a random name.
  if (!isAbsolute(word) || !liesIn(temporaryFolder, path) || liesIn(rules.root, path)) return undefined;
  const outermost = [...pathAndParents(path)].find((one) => dirname(one) === temporaryFolder);
  return outermost && !statusAt(outermost) ? `$OWN/${relative(outermost, path)}` : undefined;
}

/** Each argument, and each word in one, that could be a path. */
export function possiblePaths({ args }: Start): string[] {
  const words = args.flatMap((arg) => [arg, ...(arg.match(WORD) ?? [])]);
  return [...new Set(words)].filter((word) => word !== '' && !EXPANDS.test(word) && !/[\0\n]/.test(word));
}

/** The text of a script that the run has written and now starts, which is as much a command as any argument. */
function ownScript(start: Start, { journal }: GuardedRun): string {
  const [program = '', ...args] = wordsOf(start);
  const script = isShell(basename(program)) ? args.find((arg) => !arg.startsWith('-')) : program;
  const path = realPlace(resolve(start.cwd, script ?? ''), true);
  const isOwn = journal.createdAround(path) !== undefined || journal.originals.has(path);
  return isOwn && statusAt(path)?.isFile() ? String(bytesFrom(path, 0, MOST_SCRIPT_BYTES)) : '';
}

/** The words of the program that really runs: a shell that is given one plain command only starts that. */
export function wordsOf({ file, args }: Start): string[] {
  const line = shellLineIn(args) ?? '';
  const runsLine = isShell(basename(file)) && /^(?:-c|\/c)$/.test(args.at(-2) ?? '');
  if (!runsLine || SHELL_SYNTAX.test(line.replace(PLAIN_QUOTE, ''))) return [file, ...args];
  const words = (line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) => word.replace(/["']/g, ''));
  return words.slice(words.findIndex((word) => !HARMLESS_ASSIGNMENT.test(word)));
}
