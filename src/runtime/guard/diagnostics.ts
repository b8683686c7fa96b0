// Guards the two functions of Node that write a file without `fs`.
import v8 from 'node:v8';
import { intercept } from '../intercept.ts';
import { aroundCall, type Ended } from './call-styles.ts';
import { opening } from './changes.ts';
import { realPlace, signatureOf, statusAt } from './disk.ts';
import { admit } from './file-rules.ts';
import { pathIn } from './fs-functions.ts';
import type { Guard } from './guard.ts';

export function guardDiagnostics(guard: Guard): void {
  const before = ([given]: unknown[]): Ended | undefined =>
    guard.judge((run): Ended | undefined => {
      const path = pathIn(given);
      if (path) return admit(guard, run, opening(path, 'write'));
      // Node chooses a new name, and returns it.
      return (_, name) => {
        if (typeof name !== 'string') return;
        const made = realPlace(name, true);
        run.end(run.begin({}, { kind: 'created', path: made }), [[made, signatureOf(statusAt(made))]]);
      };
    });
  intercept(process.report, 'writeReport', aroundCall('sync', before));
  intercept(v8, 'writeHeapSnapshot', aroundCall('sync', before));
}
