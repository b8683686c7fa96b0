// Reads the JUnit report of `bun test`, which is Bun's own word on each test.
import { resolve } from 'node:path';
import type { Frame } from '../../model/facts.ts';
import { ASSERTION_FILES } from '../../runtime/assertion-libraries.ts';
import { framesOf } from '../../runtime/stack.ts';

export interface Failure {
  type: string;
  message: string;
  /** With absolute paths. */
  frames: Frame[];
}

export interface ReportedCase {
  /** The test file's absolute path. */
  path: string;
  /** The titles of the suites, then the test's own. */
  name: string[];
  /**
   * Absent for a hook of a suite and for an error outside any test, whose titles Bun makes up. For a test that
   * the preload has seen, it is a line of the preload.
   */
  line?: number;
  isSkipped: boolean;
  durationMs: number;
  failures: Failure[];
}

/** Bun escapes every `<`, `>` and `"` in a text or an attribute. */
const TAG = /<(\/?)(\w+)([^>]*?)(\/?)>([^<]*)/g;
const ENTITIES: Record<string, string> = { lt: '<', gt: '>', quot: '"', apos: "'", amp: '&' };

/** Nothing if the report is not whole. Its paths are relative to `folder`. */
export function readReport(xml: string, folder: string): ReportedCase[] | undefined {
  if (!/(?:<\/testsuites>|<testsuites[^>]*\/>)\s*$/.test(xml)) return undefined;
  const cases: ReportedCase[] = [];
  const suites: string[] = [];
  for (const [, closes, tag, written = '', isEmpty, text = ''] of xml.matchAll(TAG)) {
    const attribute = (name: string): string | undefined => {
      const value = new RegExp(` ${name}="([^"]*)"`).exec(written)?.[1];
      return value && unescaped(value);
    };
    const last = cases.at(-1);
    if (tag === 'testsuite' && closes) suites.pop();
    else if (tag === 'testsuite' && !isEmpty) suites.push(attribute('name') ?? '');
    else if (closes) continue;
    else if (tag === 'testcase') {
      cases.push({
        path: resolve(folder, suites[0] ?? ''),
        name: [...suites.slice(1), attribute('name') ?? ''],
        line: Number(attribute('line')) || undefined,
        isSkipped: false,
        durationMs: Number(attribute('time') ?? 0) * 1_000,
        failures: [],
      });
    } else if (tag === 'skipped' && last) last.isSkipped = true;
    else if (tag === 'failure' || tag === 'error') {
      const message = attribute('message') ?? '';
      last?.failures.push({
        type: attribute('type') ?? '',
        message,
        frames: framesIn(unescaped(text), message, folder),
      });
    }
  }
  return cases;
}

function unescaped(text: string): string {
  return text.replaceAll(/&(?:#(x?)([\da-f]+)|(\w+));/gi, (whole, hex: string, code?: string, name = '') =>
    code ? String.fromCodePoint(Number.parseInt(code, hex ? 16 : 10)) : (ENTITIES[name as string] ?? whole),
  );
}

function framesIn(stack: string, message: string, folder: string): Frame[] {
  const absolute = stack
    .replace(message, '')
    .replaceAll(
      /^\s+at (?:.*? \()?(.+?\.\w+)(:\d+:\d+)\)?$/gm,
      (_, file: string, place: string) => ` at ${resolve(folder, file)}${place}`,
    );
  return framesOf(absolute, '', ASSERTION_FILES);
}
