// The terminal report of `accept`.
import type { AcceptAnswer, Accepted } from '../../commands/accept.ts';
import { paragraphs, safeLine } from '../words.ts';

export function acceptText({ accepted }: AcceptAnswer): string {
  const line = ({ mutant, defect, file, added }: Accepted): string =>
    safeLine(
      `${mutant} ${added ? 'is now' : 'was already'} ${defect === null ? 'listed as equivalent' : `the named defect ${defect}`} in ${file}.`,
    );
  const next = accepted.some(({ defect }) => defect !== null)
    ? ['Next: Say in its `defect` what goes wrong, run `redproof prove`, and commit the file.']
    : [];
  return paragraphs([accepted.map(line), next]);
}
