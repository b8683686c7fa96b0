// Spares each new sandbox most of the work of loading Jest into it.
import { createRequire } from 'node:module';
import { intercept } from '../../../runtime/intercept.ts';
import { isOwnFile } from '../../../runtime/own-files.ts';
import type { Recorder } from '../../../runtime/trace/recorder.ts';
import { RUNNER_FILES } from './protocol.ts';

/**
 * Libraries that Jest loads into each sandbox for its own use. They keep nothing of a run, and no object of
 * theirs reaches a test, so one copy outside the sandbox serves every run. Jest itself does so for `chalk`.
 * A test that imports one of them gets its own copy.
 */
const LOADED_OUTSIDE = new Set([
  '@babel/code-frame',
  'chalk',
  'micromatch',
  'picomatch',
  'pure-rand',
  'semver',
  'source-map',
  'synckit',
]);
const SOURCE_MAP_SUPPORT = /[\\/]source-map-support\.js$/;
const CIRCUS_START = /[\\/]jestAdapterInit\.js$/;
const MOST_SOURCE_MAPS = 200;

interface Installer {
  install(options: object): void;
}

interface CircusStart {
  initialize(options: object): unknown;
}

interface SourceMapLibrary {
  SourceMapConsumer: new (map: unknown) => object;
}

export class OwnModules {
  readonly #recorder: Recorder;
  /** By the importer's path and the library's name. */
  readonly #libraries = new Map<string, unknown>();
  /** The text of each of Jest's own files, by its path. */
  readonly #texts = new Map<string, string>();
  /** How many of Jest's own modules are loading, one inside another. */
  #depth = 0;

  constructor(recorder: Recorder) {
    this.#recorder = recorder;
  }

  /** `texts` is the sandbox's memory of the files that it has read. */
  serve(runtime: object, texts: Map<string, string>): void {
    intercept(runtime, 'requireInternalModule', (args, call) => {
      const [from, name = ''] = args as [string, string?];
      if (LOADED_OUTSIDE.has(name)) return this.#library(from, name);
      this.#depth++;
      try {
        return name === '' ? lightened(from, call(args)) : call(args);
      } finally {
        this.#depth--;
      }
    });
    intercept(
      texts,
      'get',
      (args, call) => (this.#depth > 0 && this.#texts.get(String(args[0]))) || call(args),
    );
    intercept(texts, 'set', (args, call) => {
      if (this.#depth > 0) this.#texts.set(String(args[0]), String(args[1]));
      return call(args);
    });
  }

  #library(from: string, name: string): unknown {
    const key = `${from}\0${name}`;
    if (!this.#libraries.has(key)) {
      const library = this.#recorder.unrecorded((): unknown => createRequire(from)(name));
      this.#libraries.set(key, name === 'source-map' ? keepingMaps(library as SourceMapLibrary) : library);
    }
    return this.#libraries.get(key);
  }
}

/** The exports of a module that Jest loads by its path, without the work that Redproof has no use for. */
function lightened(path: string, exports: unknown): unknown {
  if (SOURCE_MAP_SUPPORT.test(path)) return skippingOwnFiles(exports as Installer);
  return CIRCUS_START.test(path) ? withoutReports(exports as CircusStart) : exports;
}

/** jest-circus would format each test's result for a scheduler that is not there. */
function withoutReports(circus: CircusStart): CircusStart {
  return {
    ...circus,
    initialize: (options) => circus.initialize({ ...options, sendMessageToJest: undefined }),
  };
}

/** Decoding the source maps for one failure's stack can cost more than the rest of the run. */
function keepingMaps(library: SourceMapLibrary): SourceMapLibrary {
  const decoded = new Map<string, object>();
  const SourceMapConsumer = new Proxy(library.SourceMapConsumer, {
    construct(Consumer, [map]: unknown[]): object {
      const text = typeof map === 'string' ? map : JSON.stringify(map);
      const consumer = decoded.get(text) ?? new Consumer(text);
      if (decoded.size >= MOST_SOURCE_MAPS) decoded.clear();
      decoded.set(text, consumer);
      return consumer;
    },
  });
  return { ...library, SourceMapConsumer };
}

/** Most frames of a stack are Jest's, Node's or Redproof's, and each file would be read in search of a source map. */
function skippingOwnFiles(support: Installer): Installer {
  const retrieveFile = (path: string): string | undefined =>
    path.startsWith('node:') || RUNNER_FILES.test(path) || isOwnFile(path) ? '\n' : undefined;
  return { install: (options) => support.install({ ...options, retrieveFile }) };
}
