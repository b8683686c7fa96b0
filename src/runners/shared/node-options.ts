export const LOADS_CODE = /^(?:-r|--require|--import|--(?:experimental-)?loader)$/;
export const READS_FILE = /^--(?:env-file(?:-if-exists)?|experimental-config-file)$/;

/** All that Node is given: through `NODE_OPTIONS`, and then on its command line. */
export function allNodeOptions(variable: string | undefined, given: readonly string[]): string[] {
  const words = [...(variable ?? '').matchAll(/(?:"[^"]*"|\S)+/g)].map(([word]) => word.replaceAll('"', ''));
  return [...words, ...given];
}

/** The values of an option, whether each follows an `=` or is a word of its own. */
export function valuesOf(options: readonly string[], option: RegExp): string[] {
  const words = options.flatMap((word) => (word.startsWith('--') ? word.split(/=(.*)/s, 2) : word));
  return words.filter((_word, at) => option.test(words[at - 1] ?? ''));
}
