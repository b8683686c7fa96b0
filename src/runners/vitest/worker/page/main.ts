// The script that runs first in each window of a page: Vitest's top window, its frame for tests, and any frame in that.
import { PROBE_GLOBAL } from '../../../../model/variant.ts';
import { DROP_FRAME, RUN } from '../page-protocol.ts';
import { globalOf, VITEST_STATE, type PageRunner, type TesterState } from './internals.ts';
import { PageWorker } from './page-worker.ts';
import { dropFrame, runInFrame } from './top-window.ts';

/** Tells of the first value that a member is given. */
function onceSet<T>(owner: object, name: string, use: (value: T) => void): void {
  const set = (value: T): void => {
    Object.defineProperty(owner, name, { value, configurable: true, writable: true, enumerable: true });
    use(value);
  };
  Object.defineProperty(owner, name, { configurable: true, set });
}

if (window === window.top) {
  Object.assign(window, { [RUN]: runInFrame, [DROP_FRAME]: dropFrame });
} else if (window.parent === window.top) {
  const worker = new PageWorker();
  onceSet<TesterState>(window, VITEST_STATE, (state) =>
    onceSet<PageRunner>(state, 'runner', (runner) => worker.follow(runner, state)),
  );
} else if (window.frameElement) {
  Object.defineProperty(window, PROBE_GLOBAL, { value: globalOf(window.parent, PROBE_GLOBAL) });
}
