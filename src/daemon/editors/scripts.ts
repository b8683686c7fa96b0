// Remembers what parsing each test file and each open file showed, until the file changes.
import type { Checker } from '../../freshness/check/checker.ts';
import { testKey, type TestName } from '../../model/identity.ts';
import { memoized } from '../../model/memoized.ts';
import { Lines } from '../../project/lines.ts';
import { parse } from '../../source/parse.ts';
import { testFinder } from '../../source/test-titles.ts';
import { textSeenBy } from './file-text.ts';

export interface ScriptFacts {
  syntaxError?: { line: number; message: string };
  lineOf(test: TestName): number | undefined;
}

const NOTHING: ScriptFacts = { lineOf: () => undefined };

export class Scripts {
  readonly #known = new Map<string, { digest: string; facts: ScriptFacts }>();

  has(file: string): boolean {
    return this.#known.has(file);
  }

  of(file: string, checker: Checker): ScriptFacts {
    const [known, digest] = [this.#known.get(file), checker.disk.digest(file)];
    if (known?.digest === digest) return known.facts;
    const text = textSeenBy(checker, file);
    if (text === undefined) return NOTHING;
    const facts = factsOf(file, text);
    this.#known.set(file, { digest, facts });
    return facts;
  }

  keepOnly(files: ReadonlySet<string>): void {
    for (const file of this.#known.keys()) if (!files.has(file)) this.#known.delete(file);
  }
}

function factsOf(file: string, text: string): ScriptFacts {
  const [parsed, lines] = [parse(file, text), new Lines(text)];
  if (parsed.kind === 'opaque') return NOTHING;
  if (parsed.kind === 'syntax-error')
    return { ...NOTHING, syntaxError: { line: lines.at(parsed.offset).line, message: parsed.message } };
  return { lineOf: lineFinder(testFinder(parsed.program), lines) };
}

/** Stands apart from `factsOf`, so that what it returns does not keep the syntax tree alive. */
function lineFinder(offsetOf: ReturnType<typeof testFinder>, lines: Lines): ScriptFacts['lineOf'] {
  const lineByKey = memoized((key: string) => {
    const [name, occurrence] = JSON.parse(key) as [string[], number];
    const offset = name.length > 0 ? offsetOf({ name, occurrence }) : undefined;
    return { line: offset === undefined ? undefined : lines.at(offset).line };
  });
  return (test) => lineByKey(testKey(test)).line;
}
