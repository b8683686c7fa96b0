// The formats as the command line offers them: text and JSON, and those of `report/formats/`.
import { REPORT_FORMATS, type ReportFormatName } from '../report/formats/index.ts';
import type { SharedOptions } from './command.ts';

export type Format = 'text' | 'json' | ReportFormatName;

export const FORMATS: readonly Format[] = ['text', 'json', ...REPORT_FORMATS.map(({ name }) => name)];

/** The formats that a command has beside text and JSON, each as a function from its document to the whole report. */
export type Reports<Document> = Partial<
  Record<ReportFormatName, (document: Document, shared: SharedOptions) => string | Promise<string>>
>;

const BY_EXTENSION: readonly { name: Format; extensions: readonly string[] }[] = [
  { name: 'json', extensions: ['.json'] },
  ...REPORT_FORMATS,
];

export const EXTENSIONS: readonly string[] = [
  ...new Set(BY_EXTENSION.flatMap(({ extensions }) => extensions)),
];

/** Extensions that name no format. Such a file gets the format of `--format`. */
export const NEUTRAL_EXTENSIONS: readonly string[] = ['', '.txt', '.log'];

/** The format that an extension names. `preferred` decides between formats that share it. */
export function formatOfExtension(extension: string, preferred?: Format): Format | undefined {
  const names = BY_EXTENSION.filter(({ extensions }) => extensions.includes(extension)).map(
    ({ name }) => name,
  );
  return names.find((name) => name === preferred) ?? names[0];
}

export function formatsOf(reports: Reports<never> = {}): Format[] {
  return FORMATS.filter((format) => format === 'text' || format === 'json' || format in reports);
}
