import { createScanner } from 'jsonc-parser';

/** How many items the lists directly inside a file's object have. It builds none of them, so any number fits. */
export function countItems(text: string): number {
  const scanner = createScanner(text, true);
  let [depth, count, isInList] = [0, 0, false];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const first = text[scanner.getTokenOffset()] ?? '';
    if (depth === 2 && isInList && first !== ',' && first !== ']') count++;
    if (first === '}' || first === ']') depth--;
    else if ((first === '{' || first === '[') && ++depth === 2) isInList = first === '[';
  }
  return count;
}
