import type { Target } from '../experiment/engine.ts';
import { testKey } from '../model/identity.ts';
import type { Launch } from '../model/workspace.ts';
import type { Comparison } from './comparison.ts';
import { verifyFiles, type VerifyRules } from './file-verdicts.ts';
import type { VerifiedTest } from './result.ts';
import type { SelectedFile } from './change/selection.ts';

const ZONE_VARIABLE = /^(?:TZ|LANG|LC_\w+)$/;

/**
 * Also runs the changed tests in each time zone and locale that the test script sets for other
 * files only. The project cares about those settings, so a catch there counts. Any other result
 * there is ignored.
 */
export async function withOtherZones(
  tests: readonly VerifiedTest[],
  selection: readonly SelectedFile[],
  comparison: Comparison,
  verifyRules: VerifyRules,
): Promise<VerifiedTest[]> {
  const changed = selection.filter((selected) => selected.changed && !selected.problem);
  const elsewhere = await Promise.all(
    changed.map(async (selected) => ({
      ...selected,
      targets: await inOtherZones(selected.targets, comparison),
    })),
  );
  const wanted = elsewhere.filter(({ targets }) => targets.length > 0);
  if (wanted.length === 0) return [...tests];
  const keyOf = (test: VerifiedTest): string => `${test.file}\0${test.project}\0${testKey(test)}`;
  const rows = await verifyFiles(comparison, wanted, verifyRules);
  const caught = new Map(rows.filter(({ verdict }) => verdict === 'caught').map((row) => [keyOf(row), row]));
  return tests.map((test) => caught.get(keyOf(test)) ?? test);
}

function inOtherZones(targets: readonly Target[], { fix }: Comparison): Promise<Target[]> {
  const [first] = targets;
  if (!first) return Promise.resolve([]);
  const zoneOf = ({ env }: Launch): string =>
    JSON.stringify(Object.entries(env).filter(([name]) => ZONE_VARIABLE.test(name)));
  const had = new Set(['[]', ...targets.map(({ launch }) => zoneOf(launch))]);
  const zones = [...new Set(first.workspace.launches.map(zoneOf))].filter((zone) => !had.has(zone));
  return Promise.all(
    zones.map(async (zone) => {
      const launch = {
        ...first.launch,
        env: { ...first.launch.env, ...Object.fromEntries(JSON.parse(zone) as [string, string][]) },
      };
      return { ...first, launch, session: await fix.engine.session(first.workspace, launch) };
    }),
  );
}
