// Notices when a test reads the text of a stack, which holds the line numbers of the modules in it.
import type { Observation } from '../../model/inputs.ts';
import { isInstalled, pathOf } from '../../project/paths.ts';
import { asCallSites, callers } from '../callers.ts';
import { isOwnFile } from '../own-files.ts';

type Formatter = (error: unknown, sites: NodeJS.CallSite[]) => unknown;

export interface StackTracing {
  observe(observation: Observation): void;
  /** The digest under which a module's function probes report, if it has any in this run. */
  probesOf(path: string): string | undefined;
  runnerFiles: RegExp;
}

const READER_DEPTH = 30;
/** Holds the realm's formatter as a plain member, which the scrub between runs can put back. */
const FORMATTER = Symbol('prepareStackTrace');

// Taken before any test can replace them.
const { apply, defineProperty, get, set } = Reflect;
const nodesFormatter = get(Error, 'prepareStackTrace') as unknown;

/**
 * V8 formats a stack when it is first read, and Node then calls `Error.prepareStackTrace`. That
 * member becomes an accessor, which hands out the runner's or the test's formatter behind a proxy.
 */
export function traceStacks(errorClass: object, tracing: StackTracing): void {
  const proxies = new WeakMap<object, Formatter>();
  const watched = (formatter: Formatter): Formatter => {
    const proxy =
      proxies.get(formatter) ??
      new Proxy(formatter, {
        apply(target, self: unknown, args: Parameters<Formatter>): unknown {
          if (Array.isArray(args[1])) record(args[1], tracing);
          return apply(target, self, args);
        },
      });
    proxies.set(formatter, proxy).set(proxy, proxy);
    return proxy;
  };
  // Node formats the stacks of a sandbox that has no formatter with that of the main realm.
  const fallback = errorClass === Error ? nodesFormatter : undefined;
  defineProperty(errorClass, FORMATTER, {
    value: get(errorClass, 'prepareStackTrace'),
    writable: true,
    configurable: true,
  });
  defineProperty(errorClass, 'prepareStackTrace', {
    configurable: true,
    get(this: object): unknown {
      const formatter = (get(this, FORMATTER) as unknown) ?? fallback;
      return typeof formatter === 'function' && formatter !== asCallSites
        ? watched(formatter as Formatter)
        : formatter;
    },
    set(this: object, formatter: unknown) {
      set(this, FORMATTER, formatter);
    },
  });
}

function record(sites: NodeJS.CallSite[], tracing: StackTracing): void {
  const frames = sites.flatMap((site) => {
    const file = site.getFileName?.() ?? '';
    const path = isCode(file) ? pathOf(file.replace(/\?[^/\\]*$/, '')) : undefined;
    return path === undefined ? [] : [{ site, path, digest: tracing.probesOf(path) }];
  });
  // A runner makes errors of its own to learn where a test, a matcher or a `console.log` stands.
  if (frames.every(({ digest }) => !digest) || tracing.runnerFiles.test(frames[0]?.path ?? '')) return;
  const readers = callers(READER_DEPTH);
  if (!readers.some((file) => isCode(file) && !tracing.runnerFiles.test(file))) return;
  const reader = readers.find((file) => file !== 'node:internal/errors') ?? '';
  for (const { site, path, digest } of frames) {
    if (!digest) continue;
    tracing.observe({ kind: 'stack', path });
    // A probe has moved the columns of the line on which its function begins.
    if (isCode(reader) && !isInstalled(reader) && site.getLineNumber() === site.getEnclosingLineNumber())
      tracing.observe({ kind: 'source-read', digest });
  }
}

function isCode(file: string): boolean {
  return /^(?:file:|\/|[A-Za-z]:[\\/])/.test(file) && !isOwnFile(file);
}
