import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseEnv } from 'node:util';

/** The programs that load variables from files and then run a command, with the flags that name the files. */
const FILE_FLAGS = new Map([
  ['dotenv', ['-e']],
  ['dotenvx', ['-f', '--env-file']],
  ['env-cmd', ['-f', '--file']],
]);

/**
 * The variables that a wrapper adds to `present`, given its own words. Without them a test could fall
 * back to a default, such as the address of a development database.
 */
export function variablesLoadedBy(
  program: string,
  words: string[],
  folder: string,
  present: NodeJS.ProcessEnv,
): Record<string, string> {
  const flags = FILE_FLAGS.get(program);
  if (!flags) return {};
  const named = words.filter((_word, index) => flags.includes(words[index - 1] ?? ''));
  const files = (named.length > 0 ? named : ['.env']).flatMap((file) => cascade(file, words));
  const overrides =
    program === 'env-cmd'
      ? !words.includes('--no-override')
      : words.some((word) => /^(?:-o|--override|--overload)$/.test(word));

  const loaded: Record<string, string> = {};
  for (const [name, value] of files.flatMap((file) => variablesIn(resolve(folder, file)))) {
    if (!overrides && (name in loaded || name in present)) continue;
    loaded[name] = value.replace(
      /\$\{(\w+)\}/g,
      (_whole, other: string) => loaded[other] ?? present[other] ?? '',
    );
  }
  return loaded;
}

/** `dotenv -c test` reads the file in four forms, the most particular first. */
function cascade(file: string, words: string[]): string[] {
  if (!words.includes('-c')) return [file];
  const mode = words[words.indexOf('-c') + 1];
  if (mode === undefined || mode.startsWith('-')) return [`${file}.local`, file];
  return [`${file}.${mode}.local`, `${file}.local`, `${file}.${mode}`, file];
}

function variablesIn(path: string): [string, string][] {
  try {
    return Object.entries(parseEnv(readFileSync(path, 'utf8'))).map(([name, value]) => [name, String(value)]);
  } catch {
    return [];
  }
}
