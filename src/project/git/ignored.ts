import { Refusal } from '../../model/refusal.ts';
import { askGit, fields } from './program.ts';

/** Those of these root-relative paths that git ignores. Without git or a repository, none is. */
export async function ignoredAmong(root: string, paths: readonly string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  try {
    // With `./` in front, a name that begins with a colon is no pathspec magic.
    const input = paths.map((path) => `./${path}\0`).join('');
    const { stdout } = await askGit(root, ['check-ignore', '-z', '--stdin'], { input });
    return new Set(fields(stdout.toString()).map((path) => path.slice(2)));
  } catch (error) {
    if (error instanceof Refusal) return new Set();
    throw error;
  }
}
