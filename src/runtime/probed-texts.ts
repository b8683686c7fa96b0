// Gives a test process the modules with function probes that Redproof's own process has made.
import { readFileSync, readSync } from 'node:fs';
import Module from 'node:module';
import { join } from 'node:path';
import { isScript } from '../model/endings.ts';
import { digestOf, readBytes } from '../project/digests.ts';
import { emit, EVENTS_FD } from './events.ts';
import type { Instrumented } from './instrument.ts';

/** Where modules with function probes are kept. */
export interface Probing {
  folder: string;
  /** The launch has module hooks, and they are those of tsx. */
  tsx: boolean;
}

// Taken before they are traced, or replaced by a test.
const [read, receive] = [readFileSync, readSync];
const { _extensions: handlers } = Module as unknown as { _extensions: Record<string, unknown> };

/**
 * Gets modules with function probes from Redproof's own process, which parses each once for all
 * test files. Loading a parser here would take longer than most tests do.
 */
export function probesFrom({ folder, tsx }: Probing): (path: string) => Instrumented | undefined {
  const ownHandlers = { ...handlers };
  const stored = (name: string): string | undefined => {
    try {
      return read(join(folder, name), 'utf8');
    } catch {
      return undefined;
    }
  };
  return (path) => {
    if (!isScript(path) || (!tsx && hasRequireHook(ownHandlers))) return undefined;
    let digest: string;
    try {
      digest = digestOf(readBytes(path));
    } catch {
      // The module loader reports this error itself.
      return undefined;
    }
    const name = probedName(path, digest);
    let text = stored(name);
    if (text === undefined) {
      emit({ type: 'wanted', path });
      receive(EVENTS_FD, Buffer.alloc(1));
      text = stored(name);
    }
    return text ? { text, stamp: { digest, probed: true } } : undefined;
  };
}

export function probedName(path: string, digest: string): string {
  return digestOf(`${path}\0${digest}`);
}

/** A transform of which nothing is known, such as one that checks types, may not treat bodies as local. */
function hasRequireHook(ownHandlers: typeof handlers): boolean {
  return Object.entries(handlers).some(([extension, handler]) => handler !== ownHandlers[extension]);
}
