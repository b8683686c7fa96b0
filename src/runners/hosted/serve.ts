import { openChannel } from '../../process/channel.ts';
import { shorten } from '../../runtime/errors.ts';
import type { Host, HostApi, OpenRequest } from './protocol.ts';

/** Vite loads a config from a copy that is gone by the time that someone reads of it. */
const BUNDLED_CONFIG = /\S*[\\/]([^\s\\/]+)\.timestamp-\d+-\w+\.[cm]js/g;

/** Makes this process an executor. */
export function serveHost(open: (request: OpenRequest) => Promise<Host>): void {
  let host: Host | undefined;
  const opened = (): Host => {
    if (!host) throw new Error('The executor has not been opened.');
    return host;
  };
  // A stray error of a plugin or a global set-up must not take the runs under way with it.
  process.on('uncaughtException', (error) => console.error(error));
  process.on('disconnect', () => process.exit(1));

  openChannel<object, HostApi>(process, {
    async open(request) {
      try {
        host = await open(request);
        return host.listing;
      } catch (error) {
        return { configError: shorten(messagesOf(error).replaceAll(BUNDLED_CONFIG, '$1')) };
      }
    },
    run: (worker, request) => opened().run(worker, request),
    spare: (file, count) => opened().spare(file, count),
    refresh: () => opened().refresh(),
    release: (worker) => opened().release(worker),
    close: () => opened().close(),
  });
}

function messagesOf(error: unknown): string {
  if (error instanceof AggregateError) return [error.message, ...error.errors.map(messagesOf)].join('\n');
  return error instanceof Error ? error.message : String(error);
}
