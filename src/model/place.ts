/** A place in a file. Lines and columns start at 1. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

export function spellPlace({ file, line, column }: Place): string {
  return `${file}:${line}:${column}`;
}
