// Stands in for `runtime/events.ts`, and for `node:events`. A page sends its events through a binding of the browser.
import { SEND, type PageEvent } from '../../page-protocol.ts';

const MOST_HELD_MS = 100;

// Taken before any test can replace them.
const { stringify } = JSON;
const now = performance.now.bind(performance);
const [setTimer, clearTimer] = [setTimeout.bind(window), clearTimeout.bind(window)];

let isHolding = false;
let held: string[] = [];
let since: { time: number; timer: ReturnType<typeof setTimer> } | undefined;

export function holdEvents(isOn: boolean): void {
  isHolding = isOn;
}

/** The browser passes a call of the binding on at once, so what came before an endless loop is never lost. */
export function emit(event: PageEvent): void {
  held.push(stringify(event));
  if (!isHolding || event.type === 'done' || event.type === 'abandoned') return sendHeld();
  since ??= { time: now(), timer: setTimer(sendHeld, MOST_HELD_MS) };
  if (now() - since.time > MOST_HELD_MS) sendHeld();
}

function sendHeld(): void {
  if (since) clearTimer(since.timer);
  (Reflect.get(window.top ?? window, SEND) as (text: string) => void)(`[${held.join()}]`);
  [held, since] = [[], undefined];
}

export class EventEmitter {}
