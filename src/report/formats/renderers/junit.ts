import { safeLine, safeLines } from '../../words.ts';

export interface TestCase {
  /** The name by which cases are grouped, usually a file. */
  suite: string;
  name: string;
  file?: string;
  line?: number;
  seconds?: number;
  /** Absent if the case passed. */
  outcome?: { kind: 'failure' | 'error' | 'skipped'; type: string; message: string; details?: string };
}

type Attributes = Record<string, string | number | undefined>;

/** JUnit XML, as Jenkins, GitLab and the Ant schema read it. */
export function junit(name: string, cases: readonly TestCase[]): string {
  const suites = new Map<string, TestCase[]>();
  for (const entry of cases) {
    if (!suites.has(entry.suite)) suites.set(entry.suite, []);
    suites.get(entry.suite)?.push(entry);
  }
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name, ...totals(cases) })}>`,
    ...[...suites].flatMap(([suite, members]) => [
      `  <testsuite${attributes({ name: suite, ...totals(members) })}>`,
      ...members.map(testCase),
      '  </testsuite>',
    ]),
    '</testsuites>',
  ].join('\n');
}

/** Escapes a user's text for an element or an attribute of XML or HTML. */
export function markupText(text: string): string {
  return safeLines(text)
    .join('\n')
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

function totals(cases: readonly TestCase[]): Attributes {
  const count = (kind: string): number => cases.filter(({ outcome }) => outcome?.kind === kind).length;
  return {
    tests: cases.length,
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
  };
}

function testCase({ suite, name, file, line, seconds, outcome }: TestCase): string {
  const start = `    <testcase${attributes({ classname: suite, name, file, line, time: seconds })}`;
  if (!outcome) return `${start}/>`;
  const { kind, type, message, details = message } = outcome;
  const about = attributes({ message, type: kind === 'skipped' ? undefined : type });
  return `${start}>\n      <${kind}${about}>${markupText(details)}</${kind}>\n    </testcase>`;
}

function attributes(values: Attributes): string {
  return Object.entries(values)
    .flatMap(([key, value]) =>
      value === undefined ? [] : ` ${key}="${markupText(safeLine(String(value)))}"`,
    )
    .join('');
}
