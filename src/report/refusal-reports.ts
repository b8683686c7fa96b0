import type { ReportFormat } from './formats/format.ts';
import { REPORT_FORMATS, type ReportFormatName } from './formats/index.ts';

export const REFUSALS = Object.fromEntries(
  REPORT_FORMATS.map(({ name, renderRefusal }) => [name, renderRefusal]),
) as Record<ReportFormatName, ReportFormat['renderRefusal']>;
