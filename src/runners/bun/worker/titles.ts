// The titles that Bun gives tests and suites. It tells them only in its report, which has the last word.
import { format } from 'node:util';
import { isRecord } from '../../../runtime/intercept.ts';

const PLACEHOLDER = /%[sdifjop#%]|\$(#|\w+(?:\.\w+)*)/g;

export function titleOf(given: unknown): string {
  return typeof given === 'function' ? given.name : String(given);
}

/** The title of one row of a table, whose arguments are `values`. */
export function titleOfRow(template: string, values: readonly unknown[], index: number): string {
  const rest = [...values];
  const [first] = values;
  return template.replace(PLACEHOLDER, (placeholder, path?: string) => {
    if (placeholder === '%%') return '%';
    if (placeholder === '%#' || path === '#') return String(index);
    if (path !== undefined) {
      const value = path.split('.').reduce((owner, key) => (isRecord(owner) ? owner[key] : undefined), first);
      return !isRecord(first) || value === undefined ? placeholder : format('%s', value);
    }
    if (rest.length === 0) return placeholder;
    const value = rest.shift();
    if (placeholder === '%p' && typeof value === 'string') return `"${value}"`;
    return format(/[op]/.test(placeholder) ? '%s' : placeholder, value);
  });
}
