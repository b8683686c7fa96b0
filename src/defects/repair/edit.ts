// Proposes a new anchor for an edit whose `old` text no longer matches exactly once.
import type { Edit } from '../../definitions/definition.ts';
import { editsOf } from '../../definitions/edits.ts';
import { withLf } from '../../definitions/source-text.ts';
import type { Repository } from '../../project/git/repository.ts';
import { carryEdit } from '../../source/counterpart.ts';
import { scriptOf } from '../../source/nodes.ts';
import { lastTextThat, successorsOf } from './history.ts';

export function matchesOnce(text: string, old: string): boolean {
  return text.includes(old) && text.indexOf(old) === text.lastIndexOf(old);
}

/** Gives the edit as it should read now, or a sentence on why none was found. */
export async function repairedEdit(edit: Edit, repository: Repository): Promise<Edit | string> {
  const old = withLf(edit.old);
  const earlier = await lastTextThat(repository, edit.file, (text) => matchesOnce(text, old));
  if (!earlier) return `No recent commit has a ${edit.file} in which \`old\` matches exactly once.`;
  const mutated = earlier.text.replace(old, () => withLf(edit.new));
  for (const { file, text, textBefore } of await successorsOf(repository, earlier)) {
    const script = scriptOf(file, text);
    const otherBefore = scriptOf(file, textBefore);
    const carried = script && carryEdit(edit.file, earlier.text, mutated, script, otherBefore);
    // The user's own texts are kept wherever they still give the same change.
    const literal = matchesOnce(text, old) && !textBefore?.includes(old) ? text.indexOf(old) : undefined;
    const isSamePlace =
      literal !== undefined &&
      (!script || (carried && literal < carried.end && carried.start < literal + old.length));
    if (isSamePlace) return { ...edit, file };
    const [found] = carried ? editsOf(file, text, [carried]) : [];
    if (found) return found;
  }
  return 'The mutated code is gone, or has changed in more than its layout and the names of its variables.';
}
