// Text helpers that all reports share: escaping, counting and layout.

/** Only colours are dropped. Any other escape in a user's text is shown. */
// oxlint-disable-next-line no-control-regex
const COLOUR_CODES = /\u001B\[[\d;]*m/g;
const CONTROLS = /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu;

/**
 * Escapes a user's text into one line that can neither control a terminal nor give a command to a
 * CI runner.
 */
export function safeLine(text: string): string {
  return text
    .replace(COLOUR_CODES, '')
    .replaceAll('\t', '  ')
    .replace(CONTROLS, escaped)
    .replace(/^(\s*):(?=:)/, '$1\\:')
    .replace(/##(?=(?:vso|teamcity)?\[)/g, '#\\#');
}

/** Users' text of several lines, each made inert. A text that is cut says how many lines were left out. */
export function safeLines(text: string, most: number = Infinity): string[] {
  const lines = text.split(/\r?\n/);
  const shown = lines.slice(0, most).map(safeLine);
  return lines.length > most ? [...shown, `… ${counted(lines.length - most, 'more line')}`] : shown;
}

export function testTitle(name: readonly string[]): string {
  return safeLine(name.join(' › '));
}

/** `src/fee.ts:4`, `src/fee.ts:4-6`. */
export function spellLines({ file, line, endLine }: { file: string; line: number; endLine: number }): string {
  return `${file}:${line}${endLine > line ? `-${endLine}` : ''}`;
}

/** `1 test`, `2 tests`. */
export function counted(count: number, one: string, many: string = `${one}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? one : many}`;
}

export function indented(lines: readonly string[], spaces: number = 2): string[] {
  return lines.map((line) => (line === '' ? line : ' '.repeat(spaces) + line));
}

/** Joins blocks of lines with an empty line between them, and drops the empty ones. */
export function paragraphs(blocks: readonly (readonly string[])[]): string {
  return blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join('\n'))
    .join('\n\n');
}

function escaped(character: string): string {
  if (character === '\n') return '\\n';
  if (character === '\r') return '\\r';
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Rounds a share to a percentage, but gives 0% and 100% only when they are exact. */
export function percent(share: number): string {
  const whole = Math.round(share * 100);
  return `${share > 0 && share < 1 ? Math.min(99, Math.max(1, whole)) : whole}%`;
}
