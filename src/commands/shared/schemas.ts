// JSON Schemas of the files that people write and of the answers. The build writes each to `dist/schemas`.
import { EVIDENCE, TEST_VERDICTS } from '../../judge/fix.ts';
import { TEST_STATES } from '../../freshness/results/result.ts';
import { DEFECT_STATES } from '../../model/verdicts.ts';
import { MUTANT_STATES } from '../../mutants/result.ts';
import { CHANGE_KINDS } from '../../review/change-kind.ts';
import { CHANGED_TEST_STATES } from '../../review/result.ts';

// The build generates the schema of the settings from the shape that reads them.
export { settingsShape } from '../../project/settings.ts';

export type Schema = Record<string, unknown>;
type Members = Record<string, Schema>;

const [text, flag, count] = [{ type: 'string' }, { type: 'boolean' }, { type: 'integer', minimum: 0 }];
const fromOne = { type: 'integer', minimum: 1 };
const among = (values: readonly (string | null)[]): Schema => ({ enum: [...values] });
const list = (items: Schema): Schema => ({ type: 'array', items });
const either = (...anyOf: Schema[]): Schema => ({ anyOf });
const oneOrMore = (item: Schema, more: Schema = {}): Schema => either(item, { ...list(item), ...more });
const map = (value: Schema): Schema => ({ type: 'object', additionalProperties: value });
const orNull = (schema: Schema): Schema => either(schema, { type: 'null' });
const about = (description: string, schema: Schema): Schema => ({ description, ...schema });

/** Later releases may add members. */
const open = (required: Members, optional: Members = {}): Schema => ({
  type: 'object',
  required: Object.keys(required),
  properties: { ...required, ...optional },
});
const closed = (required: Members, optional: Members = {}): Schema => ({
  ...open(required, optional),
  additionalProperties: false,
});
const counts = (names: readonly string[]): Schema =>
  open(Object.fromEntries(names.map((name) => [name, count])));
const answer = (command: string, members: Members, optional?: Members): Schema =>
  open(
    { schemaVersion: { const: 1 }, command: { const: command }, ok: { const: true }, ...members },
    optional,
  );

const FRESHNESS = ['current', 'stale', 'unknown'];
const name = list(text);
const verdict = among(['caught', 'flaky', 'blind', 'inconclusive', 'skipped']);
const today = among(['repaired', 'open', 'unknown']);
const problems = list(open({ kind: text, reason: text, next: text }, { file: text }));
const results = {
  passing: flag,
  counts: open({ states: counts(TEST_STATES), freshness: counts(FRESHNESS) }),
  failures: list(
    open(
      { file: text, name, message: text, freshness: among(FRESHNESS) },
      {
        expected: text,
        actual: text,
        output: text,
        fileOutput: text,
        code: open({ firstLine: fromOne, lines: list(text) }),
      },
    ),
  ),
  problems,
  notCurrent: list(open({ file: text, freshness: among(FRESHNESS), causes: list(text) })),
  notCollected: list(text),
  skippedSuites: list(text),
  notFollowed: list(open({ workspace: text, script: text, tool: text, scripts: orNull(list(text)) })),
};
const defects = {
  verified: flag,
  defects: list(open({ id: text, state: among(DEFECT_STATES), reason: text, freshness: among(FRESHNESS) })),
  counts: counts(DEFECT_STATES),
  gaps: list(open({ file: text, tests: count })),
};
const mutant = {
  id: text,
  file: text,
  line: fromOne,
  column: fromOne,
  old: text,
  new: text,
  state: among(MUTANT_STATES),
  reason: text,
};

const parts = {
  run: answer('run', results),
  prove: answer('prove', defects),
  verify: answer(
    'verify',
    {
      verdict,
      reason: text,
      newCode: flag,
      tests: list(
        open({
          file: text,
          name,
          verdict: among(TEST_VERDICTS),
          reason: text,
          evidence: among([...EVIDENCE, null]),
          changed: flag,
          bridged: flag,
        }),
      ),
    },
    {
      hunks: list(open({ file: text, line: fromOne, state: among(['held', 'loose', 'unknown']) })),
      today,
      notAFix: flag,
    },
  ),
  mutate: answer('mutate', {
    mutants: list(open(mutant, { missing: among(['input', 'assertion', 'test']), undecided: text })),
    counts: counts(MUTANT_STATES),
    score: orNull({ type: 'number' }),
    left: count,
  }),
};

export const ANSWERS = {
  ...parts,
  summary: answer('summary', results),
  status: answer('status', results, {
    folders: list(open({ folder: text, passed: count, failed: count, notCurrent: count })),
  }),
  wait: answer('wait', { ...results, outcome: among(['settled', 'superseded', 'unsettled']) }),
  changes: answer('changes', {
    cursor: text,
    changes: list(open({ file: text, name, kind: among(['failed', 'recovered', 'added', 'removed']) })),
  }),
  why: answer('why', {
    path: text,
    tests: list(open({ file: text, causes: list(text) })),
    dependents: list(open({ file: text })),
  }),
  start: answer('start', { pid: fromOne }),
  stop: answer('stop', { pid: orNull(fromOne) }),
  defects: answer('defects', defects),
  audit: answer('audit', { seed: count, commits: list(open({ sha: text, verdict }, { today })) }),
  accept: answer('accept', {
    accepted: list(open({ mutant: text, defect: orNull(text), file: text, added: flag })),
  }),
  merge: answer('merge', { merged: among(['run', 'prove', 'mutate', 'audit']) }),
  check: answer('check', {
    ...Object.fromEntries(Object.entries(parts).map(([part, schema]) => [part, orNull(schema)])),
    reasons: map(text),
    unanswered: list(among(Object.keys(parts))),
    kind: among([...CHANGE_KINDS, null]),
    unexecuted: list(open({ file: text, line: fromOne, endLine: fromOne })),
    changedTests: list(open({ file: text, name, state: among(CHANGED_TEST_STATES), reason: text })),
    lostKills: list(
      open({ id: text, file: text, line: fromOne, old: text, new: text, test: open({ file: text, name }) }),
    ),
    lostKillsInDoubt: orNull(open({ code: text, reason: text })),
  }),
  doctor: answer('doctor', {
    workspaces: list(open({ name: text, runner: text, install: orNull(text), commands: list(text) })),
    problems,
  }),
} satisfies Members;

const refusal = open({
  schemaVersion: { const: 1 },
  command: orNull(text),
  ok: { const: false },
  code: text,
  reason: text,
  next: text,
});
const edit = closed({
  file: text,
  old: about('Must match exactly once.', { ...text, minLength: 1 }),
  new: text,
});

const definition = closed(
  {
    id: text,
    defect: about('What goes wrong with the mutation.', text),
    test: closed(
      { file: text, name: about('Its suites, then its title.', oneOrMore(text, { minItems: 1 })) },
      { project: text, occurrence: fromOne },
    ),
    mutation: oneOrMore(edit, { minItems: 1 }),
  },
  { required: about('What the code must do.', text) },
);

/** The shipped schemas by name, given the one that the build has generated. */
export function shippedSchemas(settings: Schema): Members {
  const answers = Object.entries(ANSWERS).map(
    ([command, schema]) => [`${command}-answer`, either(schema, refusal)] as const,
  );
  const definitions = closed({ defects: list(definition) }, { $schema: text });
  return Object.fromEntries(
    [...Object.entries({ settings, definitions }), ...answers].map(([title, schema]) => [
      title,
      { $schema: 'http://json-schema.org/draft-07/schema#', title: `Redproof ${title}`, ...schema },
    ]),
  );
}
