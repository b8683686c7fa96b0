// Tells whether a process that stays after its tests only waits for a timer, and so will end by itself.
import { createHook } from 'node:async_hooks';

/** The members of Node's own timers, whose times are milliseconds since the process began. */
interface Timer extends NodeJS.Timeout {
  _destroyed: boolean;
  _repeat: number | null;
  _idleStart: number;
  _idleTimeout: number;
}

const MOST_ENDED_TIMERS = 1_000;

// Taken before any test can mock it.
const uptime = process.uptime.bind(process);

/** Gives a function that says how many milliseconds are left until the last timer that does not repeat. */
export function watchTimers(): () => number {
  let timers: Timer[] = [];
  let most = MOST_ENDED_TIMERS;
  createHook({
    init(_id, type, _trigger, resource) {
      if (type !== 'Timeout' || timers.push(resource as Timer) < most) return;
      timers = timers.filter((timer) => !timer._destroyed);
      most = timers.length + MOST_ENDED_TIMERS;
    },
  }).enable();
  return () =>
    timers
      .filter((timer) => !timer._destroyed && timer._repeat === null && timer.hasRef())
      .reduce((left, timer) => Math.max(left, timer._idleStart + timer._idleTimeout - uptime() * 1_000), 0);
}
