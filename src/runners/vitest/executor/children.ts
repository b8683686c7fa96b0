import { ownTree } from '../../../process/reaper.ts';
import type { Input } from '../../../runtime/events.ts';
import { traceChildren } from '../../../runtime/trace-children.ts';
import { ChildLog } from '../../child-log.ts';

/** Records what the Node programs that a global set-up starts, such as a server, go on to load. */
export function traceOwnChildren(): { read(): Input[] } {
  let log: ChildLog | undefined;
  traceChildren({
    preload: () => (log ??= new ChildLog()).preload,
    started: () => undefined,
    detached: ownTree,
  });
  return { read: () => log?.read() ?? [] };
}
