import { posix } from 'node:path';
import { safeLine, safeLines } from '../../words.ts';

export interface Annotation {
  level: 'error' | 'warning' | 'notice';
  title: string;
  message: string;
  /** Root-relative. */
  file?: string;
  line?: number;
  endLine?: number;
}

const MOST_LINES = 40;

/**
 * Renders annotations as GitHub's workflow commands, one a line. `folder` is the project root
 * relative to the top of the checkout.
 */
export function annotations(list: readonly Annotation[], folder = '.'): string {
  return list
    .map(({ level, title, message, file, line, endLine }) => {
      const place = file === undefined ? {} : { file: posix.join(folder, file), line, endLine };
      const properties = Object.entries({ ...place, title }).flatMap(([key, value]) =>
        value === undefined ? [] : `${key}=${safeLine(String(value)).replace(/[%:,]/g, encodeURIComponent)}`,
      );
      const text = safeLines(message, MOST_LINES).join('\n').replace(/[%\n]/g, encodeURIComponent);
      return `::${level} ${properties.join(',')}::${text}`;
    })
    .join('\n');
}
