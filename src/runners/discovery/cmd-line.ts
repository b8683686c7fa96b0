// Reads a line for Windows' cmd into its commands and their words. Executes nothing.

/** Quoted text, a character behind `^`, or one that means nothing to cmd. */
const COMMAND = /(?:"[^"]*"?|\^.?|\d?>&\d|[^"^&|])+/gs;
const REDIRECTION = /("[^"]*"?|\^.)|(?:(?<=\s)\d)?(?:>>?|<)(?:&\d|\s*(?:"[^"]*"|[^\s"<>])+)/g;
const WORD = /(?:\\\\|\\"|"(?:\\\\|\\"|[^"])*"?|[^\s"])+/g;

/**
 * The commands of a line, in order, in the words that sh would have: `SET A=1` is `export A=1`, and
 * `SET A=` is `unset A`.
 * cmd puts in each `%NAME%` before it runs any command of the line, and leaves one that is not set as it is.
 */
export function cmdCommands(line: string, valueOf: (name: string) => string | undefined): string[][] {
  const expanded = line.replace(/%([^%\s]+)%/g, (written, name: string) => valueOf(name) ?? written);
  let depth = 0;
  return (expanded.match(COMMAND) ?? []).flatMap((written) => {
    const [, opening = '', rest = ''] = /^([\s@(]*)(?:call\s+)?(.*)$/is.exec(written) ?? [];
    let text = rest.replace(REDIRECTION, (_redirection, kept?: string) => kept ?? '');
    for (depth += opening.split('(').length - 1; depth > 0 && /\)\s*$/.test(text); depth--)
      text = text.replace(/\)\s*$/, '');
    const words = wordsOf(text.replace(/("[^"]*"?)|\^(.?)/gs, '$1$2'));
    return words.length > 0 ? [words] : [];
  });
}

function wordsOf(command: string): string[] {
  // A value reaches to the end of its command, spaces included, unless quotes end it.
  const [, quoted, bare] = /^set\s+(?:"(.*)"[^"]*|([^/].*))$/is.exec(command) ?? [];
  const assignment = quoted ?? bare;
  if (assignment !== undefined)
    return /^[^=]+=$/.test(assignment) ? ['unset', assignment.slice(0, -1)] : ['export', assignment];
  const [name, ...rest] = (command.match(WORD) ?? []).map(unquoted);
  if (name === undefined) return [];
  if (/^(?:cd|chdir|pushd)$/i.test(name))
    return ['cd', ...rest.filter((word) => !/^\/d$/i.test(word)).map((word) => word.replaceAll('\\', '/'))];
  return [name, ...rest];
}

/** As a Windows program reads its arguments: backslashes stand for themselves, except in front of a quote. */
function unquoted(word: string): string {
  return word.replace(
    /(\\*)"/g,
    (_quote, slashes: string) => '\\'.repeat(slashes.length >> 1) + (slashes.length % 2 === 1 ? '"' : ''),
  );
}
