/** The line that a shell is given as its last argument. Node puts the one for cmd in quotes. */
export function shellLineIn(words: readonly string[]): string | undefined {
  return words.at(-2) === '/c' ? words.at(-1)?.replace(/^"(.*)"$/s, '$1') : words.at(-1);
}
