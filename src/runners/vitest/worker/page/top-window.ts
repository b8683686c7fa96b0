// Has Vitest's top window run a test file: in the frame for tests if there is one, and otherwise in a new one.
import { PROBE_GLOBAL } from '../../../../model/variant.ts';
import type { PageJob } from '../page-protocol.ts';
import { globalOf, JOB, VITEST_STATE, type TesterState, type TopState } from './internals.ts';

/** An empty object, as Vitest sends one. The frame takes what is provided from the job. */
const NOTHING_PROVIDED = '[{}]';

let firstLook: string | undefined;

export async function runInFrame(job: PageJob): Promise<string | undefined> {
  Reflect.set(window, JOB, job);
  firstLook ??= lookOfTop();
  const { orchestrator } = globalOf<TopState>(window, VITEST_STATE);
  const run = {
    method: 'run',
    files: [{ filepath: job.moduleId }],
    concurrencyId: job.poolId,
    workerId: job.poolId,
  };
  try {
    const used = window.frames[0];
    if (!used) await orchestrator.createTesters({ ...run, providedContext: NOTHING_PROVIDED });
    const frame = window.frames[0] as Window;
    const { iframeId, cleanups } = globalOf<TesterState>(frame, VITEST_STATE);
    if (used) {
      await orchestrator.sendEventToIframe({ ...run, event: 'execute', iframeId, context: NOTHING_PROVIDED });
      await orchestrator.sendEventToIframe({ event: 'cleanup', iframeId });
    }
    cleanups.length = 0;
    await globalOf<{ endRun(): Promise<void> }>(frame, PROBE_GLOBAL).endRun();
    return undefined;
  } catch (error) {
    return String(globalOf<string | undefined>(Object(error) as object, 'message') ?? error);
  }
}

export function dropFrame(): boolean {
  document.querySelector('iframe')?.remove();
  sessionStorage.clear();
  return lookOfTop() === firstLook;
}

/** Vitest itself changes attributes there, to size each frame. */
function lookOfTop(): string {
  return JSON.stringify([
    location.href,
    window.name,
    Object.getOwnPropertyNames(window).length,
    document.querySelectorAll('*').length,
  ]);
}
