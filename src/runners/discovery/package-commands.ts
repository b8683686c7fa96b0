// Reads the command lines of package managers and script runners, to find what they run next.
import picomatch from 'picomatch';

/** What a package manager or a script runner goes on to run. */
export type Step = { script: string; args: string[] } | { words: string[] } | { line: string };

type Scripts = ReadonlyMap<string, string>;
type Reader = (words: string[], scripts: Scripts) => Step[];

/** Options that send a command to other packages, whose own scripts then count. */
const ELSEWHERE =
  /^(?:-r|--recursive|-F|--filter|-C|--dir|--prefix|--cwd|-w|-ws|--workspace(?:s|-root)?)(?:=|$)/;
const OWN_OPTION = /^(?:-s|--silent|--if-present|--parallel|--sequential|--stream|--bun|--)$/;

const READERS = new Map<string, Reader>([
  ['npm', npm],
  ['pnpm', scriptOrProgram],
  ['yarn', scriptOrProgram],
  ['bun', scriptOrProgram],
  ['npx', program],
  ['pnpx', program],
  ['bunx', program],
  ['npm-run-all', runAll],
  ['npm-run-all2', runAll],
  ['run-s', runAll],
  ['run-p', runAll],
  ['concurrently', concurrently],
]);

/** Gives nothing if the program is no package manager or script runner. */
export function stepsOf(name: string, words: string[], scripts: Scripts): Step[] | undefined {
  return READERS.get(name)?.(words, scripts);
}

function npm(words: string[]): Step[] {
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const own = words.slice(0, end);
  if (own.some((word) => ELSEWHERE.test(word))) return [];
  const [verb = '', ...rest] = [...own.filter((word) => !word.startsWith('-')), ...words.slice(end + 1)];
  if (verb === 'exec' || verb === 'x') return [{ words: rest }];
  if (verb === 'test' || verb === 't') return [{ script: 'test', args: rest }];
  const [script, ...args] = rest;
  return (verb === 'run' || verb === 'run-script') && script ? [{ script, args }] : [];
}

function scriptOrProgram(words: string[], scripts: Scripts): Step[] {
  const [first, ...rest] = words;
  if (first === undefined || ELSEWHERE.test(first)) return [];
  if (first === 'run' || first.startsWith('-')) return scriptOrProgram(rest, scripts);
  if (first === 'exec' || first === 'dlx' || first === 'x') return program(rest);
  const args = rest[0] === '--' ? rest.slice(1) : rest;
  if (scripts.has(first)) return [{ script: first, args }];
  const selector = regexOf(first);
  if (!selector) return [{ words }];
  const passed = args.filter((word) => !OWN_OPTION.test(word));
  return [...scripts.keys()]
    .filter((name) => selector.test(name))
    .map((script) => ({ script, args: passed }));
}

function regexOf(word: string): RegExp | undefined {
  try {
    return /^\/.+\/$/.test(word) ? new RegExp(word.slice(1, -1)) : undefined;
  } catch {
    return undefined;
  }
}

function program(words: string[]): Step[] {
  const [first, ...rest] = words;
  if (first === '-p' || first === '--package') return program(rest.slice(1));
  return first?.startsWith('-') ? program(rest) : [{ words }];
}

function runAll(words: string[], scripts: Scripts): Step[] {
  return words
    .filter((word) => !word.startsWith('-'))
    .flatMap((task) => {
      const [pattern = '', ...args] = task.trim().split(/\s+/);
      if (pattern === '') return [];
      // Its patterns are globs with `:` in place of `/`.
      const matches = picomatch(pattern.replaceAll(':', '/'));
      return [...scripts.keys()]
        .filter((name) => matches(name.replaceAll(':', '/')))
        .map((script) => ({ script, args: args.filter((word) => word !== '--') }));
    });
}

function concurrently(words: string[], scripts: Scripts): Step[] {
  return words.flatMap((word, index): Step[] => {
    if (word.startsWith('-') || /^(?:-n|--names)$/.test(words[index - 1] ?? '')) return [];
    const task = /^(?:npm|pnpm|yarn|bun):(.+)/.exec(word)?.[1];
    return task ? runAll([task], scripts) : [{ line: word }];
  });
}
