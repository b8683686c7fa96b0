// Asks libuv how long the event loop will stay quiet, counting what does not keep the process alive.

interface Handle {
  type: string;
  address: string;
  is_active: boolean;
  firesInMsFromNow?: number;
}

// Taken before any test can replace them.
const report = process.report as NodeJS.ProcessReport & { excludeNetwork: boolean };
const getReport = report.getReport.bind(report) as () => { libuv: Handle[] };

/**
 * Call this before any project code runs. Call the function that it gives when nothing keeps the process alive:
 * that tells for how many milliseconds nothing can happen.
 */
export function watchEventLoop(): () => number {
  const nameOf = ({ type, address }: Handle): string => `${type} ${address}`;
  const own = new Set(activeHandles().map(nameOf));
  // Anything but a timer, such as a socket, a watcher or a thread, may have news at any time.
  const quietMsOf = (handle: Handle): number =>
    handle.firesInMsFromNow ?? (own.has(nameOf(handle)) ? Infinity : 0);
  return () => Math.min(...activeHandles().map(quietMsOf));
}

function activeHandles(): Handle[] {
  const { excludeNetwork } = report;
  // The report would otherwise look up the names of hosts.
  report.excludeNetwork = true;
  try {
    return getReport().libuv.filter(({ type, is_active }) => is_active && type !== 'loop');
  } finally {
    report.excludeNetwork = excludeNetwork;
  }
}
