import { spellPlace, type Place } from '../../model/place.ts';

/** Something wrong in a file that a person wrote. Its words never quote the file, which may hold secrets. */
export class Mistake extends Error {
  override readonly name = 'Mistake';
  readonly place: Place;
  readonly next: string;

  constructor(place: Place, cause: string, next: string) {
    super(`${spellPlace(place)}: ${cause}`);
    this.place = place;
    this.next = next;
  }
}

export function startOf(file: string): Place {
  return { file, line: 1, column: 1 };
}

/** The code of a system error, such as `ENOENT`. Its message would hold an absolute path. */
export function errorCode(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : 'unknown error';
}
