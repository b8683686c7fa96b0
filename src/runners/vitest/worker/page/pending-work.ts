// Keeps track of the timers, listeners and observers that a run starts, so that they can be ended after it.
import { intercept } from '../../../../runtime/intercept.ts';

const TIMERS = {
  setTimeout: 'clearTimeout',
  setInterval: 'clearInterval',
  requestAnimationFrame: 'cancelAnimationFrame',
  requestIdleCallback: 'cancelIdleCallback',
} as const;

export class PendingWork {
  #endings: (() => void)[] = [];

  constructor() {
    for (const [start, stop] of Object.entries(TIMERS)) {
      const cancel = window[stop].bind(window) as (id: unknown) => void;
      intercept(window, start, (args, call) => {
        const id = call(args);
        this.#endings.push(() => cancel(id));
        return id;
      });
    }
    // Vitest has put a function of its own on the window, which counts the listeners for errors.
    for (const owner of [EventTarget.prototype, window]) {
      intercept(owner, 'addEventListener', (args, call, self) => {
        const target = (self ?? window) as EventTarget;
        this.#endings.push(() => target.removeEventListener(...(args as [string, null])));
        return call(args);
      });
    }
    const observers = Object.getOwnPropertyNames(window).filter((name) => /^[A-Z]\w+Observer$/.test(name));
    for (const name of observers)
      this.#endWith((Reflect.get(window, name) as typeof Object).prototype, 'observe', 'disconnect');
    this.#endWith(MessagePort.prototype, 'postMessage', 'close');
  }

  end(): void {
    for (const end of this.#endings.splice(0)) end();
  }

  #endWith(prototype: object, start: string, stop: string): void {
    const end = Reflect.get(prototype, stop) as () => void;
    intercept(prototype, start, (args, call, self) => {
      this.#endings.push(() => end.call(self));
      return call(args);
    });
  }
}
