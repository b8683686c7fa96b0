// Says which functions of Node keep nothing where a walk over objects cannot see it.
// A module or a global that is not named here counts as keeping state, so leaving one out costs only time.

/** Tells by its name whether a member keeps no hidden state. */
export type IsStateless = (member: string) => boolean;

/** Built-in modules whose state lies in plain members, or in handles that Node lists while they are open. */
const MODULES = new Set(
  `assert buffer child_process constants crypto dgram events fs http http2 https net os path punycode
  querystring readline stream string_decoder timers tls tty url util vm zlib`.split(/\s+/),
);

/** The globals of the same kind, apart from those of the language itself. */
const GLOBALS = new Set(
  `AbortController AbortSignal Blob Buffer ByteLengthQueuingStrategy CloseEvent CompressionStream
  CountQueuingStrategy Crypto CryptoKey CustomEvent DOMException DecompressionStream Event EventTarget File
  FormData Headers MessageEvent ReadableByteStreamController ReadableStream ReadableStreamBYOBReader
  ReadableStreamBYOBRequest ReadableStreamDefaultController ReadableStreamDefaultReader Request Response
  SubtleCrypto TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream
  TransformStreamDefaultController URL URLPattern URLSearchParams WritableStream
  WritableStreamDefaultController WritableStreamDefaultWriter atob btoa clearImmediate clearInterval
  clearTimeout crypto queueMicrotask setImmediate setInterval setTimeout structuredClone`.split(/\s+/),
);

/** Members of those that change a default or the scope of the whole process, or start something that Node does not list. */
const EXCEPTIONS =
  /^(?:set(?:Default\w+|Engine|Fips|Global\w+|MaxIdle\w+|MaxListeners|Priority|Trace\w+)|runInThisContext|timeout|unref|watch|watchFile)$/;

/** The scrub clears the marks and measures. */
const CLOCK = /^(?:clearMarks|clearMeasures|getEntries\w*|mark|measure|now|timeOrigin|toJSON)$/;
const NAVIGATOR = /^(?:hardwareConcurrency|languages?|platform|userAgent)$/;

/** Modules and globals of which only these members are stateless. */
const MEMBERS: Record<string, RegExp> = {
  async_hooks:
    /^(?:asyncId|bind|disable|emitDestroy|executionAsyncId|exit|getStore|run|runInAsyncScope|snapshot)$/,
  console: /^(?:assert|createTask|debug|dir|error|info|log|table|timeStamp|trace|warn)$/,
  dns: /^lookup$/,
  // Each runner's worker watches what these load.
  module: /^(?:_[a-z]\w+|createRequire|findSourceMap|isBuiltin|load|require)$/,
  navigator: NAVIGATOR,
  Navigator: NAVIGATOR,
  perf_hooks: CLOCK,
  performance: CLOCK,
  Performance: CLOCK,
  process:
    /^(?:\w+Memory|\w+Usage|chdir|cwd|emit|emitWarning|exit|get\w+|hrtime|kill|loadEnvFile|nextTick|uptime)$/,
  // A warm process gives each run a test of its own to hold what these declare.
  test: /^(?:(?:after|before)(?:Each)?|describe|expectFailure|it|only|skip|suite|test|todo)$/,
  // The scrub counts the waits that these begin.
  'timers/promises': /^(?:setImmediate|setTimeout|yield)$/,
  v8: /^(?:deserialize|getHeap\w+Statistics|getHeapStatistics|serialize)$/,
};

export function statelessInModule(id: string): IsStateless {
  // `fs/promises` is a part of `fs`, and `_http_agent` of `http`.
  const [whole = ''] = /[a-z]\w*/.exec(id.replace(/^_([a-z]+)_.*/, '$1')) ?? [];
  return statelessMembers(MEMBERS[id] ?? MEMBERS[whole], MODULES.has(whole));
}

/** Whether these arguments make a call stateless. Packages such as lodash ask `process.binding` for type checks. */
export function isStatelessCall(name: string, args: readonly unknown[]): boolean {
  if (name === 'binding') return args[0] === 'util' || args[0] === 'constants';
  return name === 'umask' && args.length === 0;
}

export function statelessInGlobal(name: string): IsStateless {
  return statelessMembers(MEMBERS[name], GLOBALS.has(name));
}

function statelessMembers(only: RegExp | undefined, isListed: boolean): IsStateless {
  return (member) => (only ? only.test(member) : isListed && !EXCEPTIONS.test(member));
}
