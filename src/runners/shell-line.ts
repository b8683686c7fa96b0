import { parse } from 'shell-quote';

const REDIRECTIONS = new Set(['>', '>>', '>&', '<', '<&', '<<<']);

const QUOTED_OR_MISREAD = /('[^']*'|"(?:\\.|[^"\\])*"|\\.)|\\\n| \d(?=[<>])|\n/g;

/** Marks a variable whose value is looked up later, when the commands before it have set theirs. */
const MARK = '\uE000';
const MARKED = /\uE000([^\uE000]*)\uE000/g;

/** Splits a shell line into its simple commands, without redirections. `expand` finishes their words. */
export function simpleCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  let redirected = false;
  for (const token of tokens(line)) {
    if (typeof token === 'string' || 'pattern' in token) {
      if (!redirected) commands.at(-1)?.push(typeof token === 'string' ? token : token.pattern);
      redirected = false;
    } else if ('op' in token) {
      redirected = REDIRECTIONS.has(token.op);
      if (!redirected) commands.push([]);
    }
  }
  return commands.filter((words) => words.length > 0);
}

/** Replaces `$NAME` and `${NAME:-default}` in a command's words, and drops a word that comes to nothing. */
export function expand(words: string[], env: Record<string, string | undefined>): string[] {
  return words.flatMap((word) => {
    const expanded = word.replace(MARKED, (_whole, reference: string) => {
      const [, name = '', fallback = ''] = /^(\w*)(?::?[-=](.*))?/.exec(reference) ?? [];
      return env[name] || fallback;
    });
    return expanded === '' && word !== '' ? [] : [expanded];
  });
}

function tokens(line: string): ReturnType<typeof parse> {
  // The parser would take the stream's number in `2>&1` for an argument, and a line break for a space.
  const plain = line.replace(
    QUOTED_OR_MISREAD,
    (whole, quoted?: string) => quoted ?? (whole === '\n' ? ';' : ' '),
  );
  try {
    return parse(plain, (name) => (name === '' ? '$' : `${MARK}${name}${MARK}`));
  } catch {
    // No shell would run this line either.
    return [];
  }
}
