import { distance } from 'fastest-levenshtein';

/** The candidate that a word is most likely a misspelling of, if any is close. */
export function nearestWord(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  let nearest: string | undefined;
  let least = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= least) continue;
    const edits = editsBetween(typed, candidate.toLowerCase());
    if (edits < least && edits < candidate.length) [nearest, least] = [candidate, edits];
  }
  return nearest;
}

/** Two letters that changed places are one slip, where the plain distance counts two. */
function editsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  const letters = (word: string): string => word.split('').toSorted().join('');
  return edits === 2 && letters(a) === letters(b) ? 1 : edits;
}
