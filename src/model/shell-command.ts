// How a command starts a shell.

/** Whether a program's name, without its folder, is that of a shell. */
export function isShell(name: string): boolean {
  return /^(?:(?:ba|da|z)?sh|cmd)(?:\.exe)?$/i.test(name);
}

/** The line that a shell is given as its last argument. Node puts the one for cmd in quotes. */
export function shellLineIn(words: readonly string[]): string | undefined {
  return words.at(-2) === '/c' ? words.at(-1)?.replace(/^"(.*)"$/s, '$1') : words.at(-1);
}
