import type { Shared } from './command.ts';

/** Every command has the first two. */
export const FORMATS = [
  'text',
  'json',
  'markdown',
  'html',
  'csv',
  'junit',
  'github',
  'mutation-report',
] as const;

export type Format = (typeof FORMATS)[number];

export type FurtherFormat = Exclude<Format, 'text' | 'json'>;

/**
 * The formats that a command has beside text and JSON, each as a function from its document to
 * the whole report. A heavy one imports its renderer when it is called.
 */
export type Reports<Document> = Partial<
  Record<FurtherFormat, (document: Document, shared: Shared) => string | Promise<string>>
>;

export const EXTENSIONS: Readonly<Record<string, Format>> = {
  '.json': 'json',
  '.md': 'markdown',
  '.markdown': 'markdown',
  '.html': 'html',
  '.htm': 'html',
  '.csv': 'csv',
  '.xml': 'junit',
};

/** A file with one of these takes whatever `--format` says. */
export const NEUTRAL_EXTENSIONS: readonly string[] = ['', '.txt', '.log'];

export function formatsOf(reports: Reports<never> = {}): Format[] {
  return FORMATS.filter((format) => format === 'text' || format === 'json' || format in reports);
}
