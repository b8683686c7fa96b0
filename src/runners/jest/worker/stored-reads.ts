// Keeps lists of what a transformer has read, and tells whether a list still matches the disk.
import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Observation } from '../../../model/inputs.ts';
import {
  digestOf,
  entryDigest,
  fileDigest,
  folderDigest,
  memberDigest,
  membersOf,
  readBytes,
  signatureOf,
  sizeDigest,
  statusOf,
} from '../../../project/digests.ts';

// Taken before they are traced, or replaced by a test.
const [makeFolder, write] = [mkdirSync, writeFileSync];
const { parse, stringify } = JSON;

/** `code` is a module that Node loaded for the process, or a folder of installed packages. */
export type Read = Observation | { kind: 'code'; path: string };

/** A read, with a digest of what it found. */
export type Found = [read: Read, digest: string];

/** A list only grows, so each file holds what was added to an earlier one. */
interface Part {
  earlier?: string;
  added: Found[];
}

export class StoredReads {
  readonly #folder: string;
  /** By id: the part if it and all earlier ones match the disk. */
  readonly #checked = new Map<string, Part | undefined>();
  readonly #taken = new Set<string>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Gives the id of the longer list. */
  extend(earlier: string | undefined, added: Found[]): string {
    const text = stringify({ earlier, added } satisfies Part);
    const id = digestOf(text);
    makeFolder(this.#folder, { recursive: true });
    write(join(this.#folder, id), text);
    return id;
  }

  /** The reads of a list that no earlier call has given. Nothing if the list is lost, or a read would find something else now. */
  take(id: string): Read[] | undefined {
    if (!this.#matching(id)) return undefined;
    const reads: Read[] = [];
    for (let at = id as string | undefined; at && !this.#taken.has(at); at = this.#matching(at)?.earlier) {
      this.#taken.add(at);
      reads.push(...(this.#matching(at)?.added ?? []).map(([read]) => read));
    }
    return reads;
  }

  #matching(id: string): Part | undefined {
    if (this.#checked.has(id)) return this.#checked.get(id);
    const text = textOf(join(this.#folder, id));
    const part = digestOf(text) === id ? (parse(text) as Part) : undefined;
    const matches =
      (part?.earlier === undefined || this.#matching(part.earlier)) &&
      part?.added.every(([read, digest]) => digestNow(read) === digest);
    this.#checked.set(id, matches ? part : undefined);
    return this.#checked.get(id);
  }
}

/** What a read would find now. Nothing for a kind of read that cannot be repeated here. */
export function digestNow(read: Read): string | undefined {
  switch (read.kind) {
    case 'file':
      return fileDigest(read.path);
    case 'entry':
      return entryDigest(read.path);
    case 'size':
      return sizeDigest(read.path);
    case 'folder':
      return folderDigest(membersOf(read.path), read.own);
    case 'status':
      return memberDigest(statusOf(read.path), read.member);
    case 'code':
    case 'installed': {
      const status = statusOf(read.path);
      return typeof status === 'string' ? status : signatureOf(status);
    }
    case 'variable':
      return digestOf(stringify([process.env[read.name]]));
    case 'import':
    case 'unresolved':
      return resolved(read.path, read.specifier);
    default:
      return undefined;
  }
}

/** Empty if the file cannot be read. */
export function textOf(path: string): string {
  try {
    return readBytes(path).toString();
  } catch {
    return '';
  }
}

function resolved(importer: string, specifier: string): string {
  try {
    return createRequire(importer).resolve(specifier);
  } catch {
    return '';
  }
}
