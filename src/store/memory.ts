import type { CheckerMemory, Fingerprint } from '../model/record.ts';
import { rowOf, valueOf, type StoredRow } from './row.ts';
import type { Database } from './sqlite.ts';

type Stamp = { signature: string; digest: string };

/**
 * Caches the digests and fingerprints of files for the freshness checker. New ones are written with
 * the store's next transaction.
 */
export class Memory implements CheckerMemory {
  readonly #database: Database;
  readonly #elsewhere: CheckerMemory['fingerprint'];
  readonly #stamps = new Map<string, Stamp>();
  readonly #newStamps = new Map<string, Stamp>();
  readonly #fingerprints = new Map<string, Fingerprint>();
  readonly #newFingerprints = new Map<string, Fingerprint>();

  /** `elsewhere` looks for a fingerprint that this store lacks. */
  constructor(database: Database, elsewhere: CheckerMemory['fingerprint']) {
    this.#database = database;
    this.#elsewhere = elsewhere;
    const rows = database.prepare('SELECT file, signature, digest FROM stamps').all() as (Stamp & {
      file: string;
    })[];
    for (const { file, signature, digest } of rows) this.#stamps.set(file, { signature, digest });
  }

  stamp(file: string): Stamp | undefined {
    return this.#stamps.get(file);
  }

  keepStamp(file: string, stamp: Stamp): void {
    const known = this.#stamps.get(file);
    if (known?.signature === stamp.signature && known.digest === stamp.digest) return;
    this.#stamps.set(file, stamp);
    this.#newStamps.set(file, stamp);
  }

  fingerprint(digest: string): Fingerprint | undefined {
    const known = this.#fingerprints.get(digest);
    if (known) return known;
    const row = this.#database.prepare('SELECT body, sum FROM fingerprints WHERE digest = ?').get(digest) as
      | StoredRow
      | undefined;
    const fingerprint = row ? valueOf<Fingerprint>(row) : this.#elsewhere(digest);
    if (fingerprint) this.#fingerprints.set(digest, fingerprint);
    if (fingerprint && !row) this.#newFingerprints.set(digest, fingerprint);
    return fingerprint;
  }

  keepFingerprint(digest: string, fingerprint: Fingerprint): void {
    this.#fingerprints.set(digest, fingerprint);
    this.#newFingerprints.set(digest, fingerprint);
  }

  get hasNews(): boolean {
    return this.#newStamps.size + this.#newFingerprints.size > 0;
  }

  /** Writes the new digests and fingerprints. The caller holds a transaction. */
  write(): void {
    const stamps = this.#database.prepare('INSERT OR REPLACE INTO stamps VALUES (?, ?, ?)');
    for (const [file, { signature, digest }] of this.#newStamps) stamps.run(file, signature, digest);
    const fingerprints = this.#database.prepare('INSERT OR REPLACE INTO fingerprints VALUES (?, ?, ?)');
    for (const [digest, fingerprint] of this.#newFingerprints) {
      const { body, sum } = rowOf(fingerprint);
      fingerprints.run(digest, body, sum);
    }
    this.#newStamps.clear();
    this.#newFingerprints.clear();
  }

  /** Drops the stamps of files that are gone, and the fingerprints that no input needs. The caller holds a transaction. */
  collect(exists: (file: string) => boolean): void {
    const drop = this.#database.prepare('DELETE FROM stamps WHERE file = ?');
    for (const file of this.#stamps.keys()) {
      if (exists(file)) continue;
      drop.run(file);
      this.#stamps.delete(file);
    }
    this.#database.exec('DELETE FROM fingerprints WHERE digest NOT IN (SELECT digest FROM inputs)');
    this.#fingerprints.clear();
  }
}
