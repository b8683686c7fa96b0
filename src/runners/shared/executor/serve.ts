// The executor's side of `protocol.ts`: answers the calls of the process that started it.
import type { ErrorFacts } from '../../../model/facts.ts';
import { openChannel } from '../../../process/channel.ts';
import { system } from '../../../process/ownership.ts';
import { saveCompileCache, useCompileCache } from '../../../runtime/compile-cache.ts';
import { shorten } from '../../../runtime/errors.ts';
import { compileCacheOf } from './compile-cache.ts';
import type { Listing, LoadedConfig, ExecutorApi, OpenRequest } from './protocol.ts';

/** Vite loads a config from a temporary copy, which is deleted before the user sees its name in an error. */
const BUNDLED_CONFIG = /\S*[\\/]([^\s\\/]+)\.timestamp-\d+-\w+\.[cm]js/g;

/** Makes this process an executor. */
export function serveAsExecutor(open: (request: OpenRequest) => Promise<LoadedConfig>): void {
  system.beginAsOwned();
  let loadedConfig: LoadedConfig | undefined;
  const opened = (): LoadedConfig => {
    if (!loadedConfig) throw new Error('The executor has not been opened.');
    return loadedConfig;
  };
  // A stray error of a plugin or a global set-up must not take the runs under way with it.
  // The error would fail the plain runner, so the next plain run to end reports it.
  const stray: ErrorFacts[] = [];
  process.on('uncaughtException', (error) => {
    console.error(error);
    stray[0] ??= strayError(error);
  });
  process.on('disconnect', () => process.exit(1));

  openChannel<object, ExecutorApi>(process, {
    async open(request) {
      try {
        useCompileCache(compileCacheOf(request.install));
        loadedConfig = await open(request);
        return loadedConfig.listing;
      } catch (error) {
        return { configError: shorten(messagesOf(error).replaceAll(BUNDLED_CONFIG, '$1')) };
      }
    },
    async run(worker, request) {
      const facts = await opened().run(worker, request);
      return request.plain ? { ...facts, errors: [...facts.errors, ...stray.splice(0)] } : facts;
    },
    spare: async (file, count) => opened().spare?.(file, count),
    refresh: async () => opened().refresh?.() ?? true,
    release: (worker) => opened().release(worker),
    close: () => opened().close().finally(saveCompileCache),
  });
}

/** Makes this process an executor that only says what the config collects, and runs nothing. */
export function serveListing(list: (request: OpenRequest) => Promise<Listing>): void {
  serveAsExecutor(async (request) => ({
    listing: await list(request),
    run: () => Promise.reject(new Error('This executor only lists test files.')),
    release: () => undefined,
    close: () => Promise.resolve(),
  }));
}

function strayError(error: unknown): ErrorFacts {
  const message = shorten(`In the runner's config, a plugin or a global set-up: ${messagesOf(error)}`);
  return { kind: 'thrown', phase: 'unhandled', names: [], message, frames: [] };
}

function messagesOf(error: unknown): string {
  if (error instanceof AggregateError) return [error.message, ...error.errors.map(messagesOf)].join('\n');
  return error instanceof Error ? error.message : String(error);
}
