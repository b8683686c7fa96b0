// Compares the recorded inputs of a result with the disk and the environment, to say whether the
// result is current.
import { readFileSync } from 'node:fs';
import { ABSENT } from '../../model/inputs.ts';
import type { CheckerMemory, Doubt, Fingerprint, Input, SealedRecord } from '../../model/record.ts';
import type { Freshness } from '../../model/verdicts.ts';
import { digestOf, UNREADABLE } from '../../project/digests.ts';
import type { Settings } from '../../project/settings.ts';
import { FINGERPRINT_VERSION, fingerprintOf } from '../../source/fingerprint.ts';
import type { InputGroup } from '../../store/input-pool.ts';
import type { StoredRecord } from '../../store/store.ts';
import { Disk, type ProjectFolders } from './disk.ts';
import { measure } from './measure.ts';

export interface CheckerContext extends ProjectFolders {
  settings: Settings;
}

/** An input that is no longer what it was. */
export interface InputChange {
  input: Input;
  /** The input's digest now. */
  now: string;
  /** The names of the functions that ran and have changed, where nothing else in the module has. */
  functions?: string[];
}

export interface Check {
  freshness: Freshness;
  changes: InputChange[];
  doubt?: Doubt;
}

/**
 * Checks inputs against one view of the disk and the environment. Each input is read once, so make
 * a new checker to see later changes.
 */
export class Checker {
  readonly disk: Disk;
  readonly #settings: Settings;
  readonly #memory: CheckerMemory;
  readonly #checked = new Map<Input, InputChange | 'same' | 'unreadable'>();
  readonly #measured = new Map<string, string>();
  readonly #fingerprints = new Map<string, Fingerprint | undefined>();

  constructor(context: CheckerContext, memory: CheckerMemory) {
    this.disk = new Disk(context, memory);
    this.#settings = context.settings;
    this.#memory = memory;
  }

  /** Every file of the project, sorted. */
  files(): readonly string[] {
    return this.disk.files();
  }

  check({ inputs, doubt }: SealedRecord): Check {
    const changes: InputChange[] = [];
    let unreadable: Doubt | undefined;
    for (const input of inputs) {
      const found = this.#checked.get(input) ?? this.#compare(input);
      this.#checked.set(input, found);
      if (found === 'unreadable') unreadable ??= { code: 'unreadable', key: input.key };
      else if (found !== 'same') changes.push(found);
    }
    if (doubt ?? unreadable) return { freshness: 'unknown', changes, doubt: doubt ?? unreadable };
    return { freshness: changes.length > 0 ? 'stale' : 'current', changes };
  }

  #compare(input: Input): InputChange | 'same' | 'unreadable' {
    const question = `${input.kind}\0${input.key}\0${input.own?.join('/')}\0${input.member}\0${input.widened}`;
    const now = this.#measured.get(question) ?? measure(input, this.disk, this.#settings);
    this.#measured.set(question, now);
    if (now === UNREADABLE) return 'unreadable';
    if (now === input.digest || (input.orAbsent && now === ABSENT)) return 'same';
    const functions = input.functions && this.#changedFunctions(input, input.functions, now);
    if (!functions) return { input, now };
    return functions.length === 0 ? 'same' : { input, now, functions };
  }

  /**
   * Names the functions that ran and have changed. Returns undefined if the change affects every
   * test that loads the module.
   */
  #changedFunctions(
    { key, digest, widened }: Input,
    ran: readonly number[],
    digestNow: string,
  ): string[] | undefined {
    const then = this.#memory.fingerprint(digest);
    if (then && !this.#fingerprints.has(key)) {
      this.#fingerprints.set(key, fingerprintOnDisk(this.disk, key, digestNow, this.#memory));
    }
    const now = this.#fingerprints.get(key);
    if (!then || !now || then.version !== now.version) return undefined;
    // Comments and types count only where something may have read them, or the lines that they take up.
    const [outside, body] = widened
      ? (['outside', 'digest'] as const)
      : (['outsideAtRunTime', 'atRunTime'] as const);
    if (now[outside] !== then[outside]) return undefined;
    const digests = new Map(now.functions.map((found) => [found.key, found[body]]));
    const functions = ran.map((index) => then.functions[index]);
    if (!functions.every((found) => found !== undefined)) return undefined;
    if (widened === 'stack-read' && haveLinesMoved(then, now, functions)) return undefined;
    return functions.filter((found) => digests.get(found.key) !== found[body]).map(({ name }) => name);
  }
}

/**
 * Whether code that ran may have moved to other lines. That is so if a function at the top level,
 * or inside one that ran, now ends elsewhere.
 */
function haveLinesMoved(then: Fingerprint, now: Fingerprint, ran: Fingerprint['functions']): boolean {
  const ends = new Map(now.functions.map(({ key, end }) => [key, end]));
  const outer = new Set(['', ...ran.map(({ key }) => key)]);
  return then.functions.some(
    ({ key, end }) => outer.has(key.replace(/\.?\d+$/, '')) && ends.get(key) !== end,
  );
}

/**
 * The fingerprint of the module text that has this digest, from the cache or, if the file still has
 * that text, from disk.
 */
export function fingerprintOnDisk(
  disk: Disk,
  file: string,
  digest: string,
  memory: CheckerMemory,
): Fingerprint | undefined {
  const known = memory.fingerprint(digest);
  if (known?.version === FINGERPRINT_VERSION) return known;
  let bytes: Buffer;
  try {
    bytes = readFileSync(disk.path(file));
  } catch {
    return undefined;
  }
  const fingerprint = digestOf(bytes) === digest ? fingerprintOf(file, bytes.toString()) : undefined;
  if (fingerprint) memory.keepFingerprint(digest, fingerprint);
  return fingerprint;
}

const currentGroups = new WeakMap<Checker, Map<InputGroup, boolean>>();

/** Checks a record from the store. A group of inputs that many records share is checked once. */
export function checkStored(checker: Checker, { groups, doubt }: StoredRecord): Check {
  const holds = currentGroups.get(checker) ?? new Map<InputGroup, boolean>();
  currentGroups.set(checker, holds);
  const suspects = groups.filter((group) => {
    if (!holds.has(group)) holds.set(group, checker.check({ inputs: [...group] }).freshness === 'current');
    return !holds.get(group);
  });
  return checker.check({ inputs: suspects.flat(), doubt });
}

/**
 * Whether another run could make a result current: its inputs changed, and nothing else is wrong
 * with its record.
 */
export function inputsChanged({ freshness, doubt }: Check): boolean {
  return freshness === 'stale' || doubt?.code === 'changed-while-running';
}

const WORST_FIRST: Freshness[] = ['unknown', 'stale', 'current'];

export function worstFreshness(checks: readonly Check[]): Freshness {
  return WORST_FIRST.find((worst) => checks.some(({ freshness }) => freshness === worst)) ?? 'unknown';
}
