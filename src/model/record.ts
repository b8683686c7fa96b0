// The stored form of what a result depended on. Comparing it with the disk tells whether the result is
// current.
import type { Actor, StatusMember } from './inputs.ts';

/** What an input stands for. `key` says which one, and holds no absolute path. */
export type InputKind =
  /** A module's text; with `functions`, only what lies outside function bodies and those bodies. */
  | 'module'
  /** A file's content, or its absence. */
  | 'file'
  /** The members of a `package.json` that can affect a run. */
  | 'manifest'
  /** The names in a folder. */
  | 'folder'
  /** Whether a path exists, as what, and where it links to. */
  | 'entry'
  | 'size'
  /** One member of a path's `stat`. */
  | 'status'
  /** HEAD, the refs and the index of the repository whose top is the key. */
  | 'git'
  /** The names of all files, links and empty folders below a folder. */
  | 'names'
  /**
   * Like `names`, with each file's content and executable bit. If the folder is a guess, `nonInputs` trims
   * it.
   */
  | 'tree'
  /** The test files that share a process. The key is their `TestPatterns` as JSON. */
  | 'collected'
  /** The files that an import of this path could mean. */
  | 'import'
  /** The project's files of this name, any of which an alias could mean. */
  | 'namesakes'
  /** The installed package that a folder gets by a name. The key is the folder, a space and the name. */
  | 'package'
  | 'variable'
  /** The variables whose names begin with the key. */
  | 'variables'
  /** What the `inputs` setting names for the test file. */
  | 'declared'
  /** The workspace that a path belongs to, and how its test script runs it. */
  | 'workspace'
  /** The version of Node or of Redproof. */
  | 'version';

/** Why an input is wider than what the run was seen to use. */
export type Widening =
  | 'test-code'
  | 'source-read'
  | 'unknown-transform'
  | 'not-a-script'
  | 'loaded-elsewhere'
  | 'read-by-plugin'
  | 'unrecorded-process'
  | 'load-failed'
  | 'failed-lookup'
  | 'stack-read'
  | 'comments-read'
  | 'variables-listed'
  | 'shared';

/** Anything that a result depended on. Plain data: equal inputs of different records may be stored once. */
export interface Input {
  kind: InputKind;
  key: string;
  /** A digest of what the run found. The value itself is never stored. */
  digest: string;
  /** For a module: the functions that ran, as indexes into its fingerprint. Absent if all of it counts. */
  functions?: number[];
  /** For a folder: names that the test made itself, which do not count. */
  own?: string[];
  /** For a status: the member that counts. */
  member?: StatusMember;
  /** The run found the path missing and created it. `digest` is of what it left, and a path that is missing again is no change. */
  orAbsent?: true;
  widened?: Widening;
}

/** An input as a run saw it. Without a digest, it is measured when the record is sealed. */
export type Seen = Omit<Input, 'digest'> & { digest?: string; by?: Actor };

/** Why a record cannot show that its result is current. The result's freshness is then `unknown`. */
export interface Doubt {
  code: 'incomplete' | 'changed-while-running' | 'unreadable';
  /** The path that the doubt concerns. */
  key?: string;
}

/** All that a result depended on, in a form that can be stored and checked later. */
export interface SealedRecord {
  inputs: Input[];
  doubt?: Doubt;
}

/** What is needed of a module's old text to tell which of its functions an edit changed. */
export interface Fingerprint {
  /**
   * Names the rules and the engine that made the fingerprint. A fingerprint with another version, or none,
   * is made anew.
   */
  version?: string;
  /** The digest of what lies outside function bodies, and so matters to every test that loads the module. */
  outside: string;
  /** The same without comments and types. */
  outsideAtRunTime?: string;
  /** Each import specifier that the module spells out, anywhere in its text. */
  imports: string[];
  /**
   * In source order. A key names a function by its place among the nested ones, and `end` says where it ends.
   * `atRunTime` is its digest without comments and types.
   */
  functions: { key: string; name: string; digest: string; atRunTime?: string; end?: string }[];
}

/** What the store keeps for the checker, so that a check need not read or parse what has not changed. */
export interface CheckerMemory {
  /** A file's digest, with the size and times that it had when it was read. */
  stamp(file: string): { signature: string; digest: string } | undefined;
  keepStamp(file: string, stamp: { signature: string; digest: string }): void;
  /** By the digest of the module's text. It is needed as long as a stored input has that digest. */
  fingerprint(digest: string): Fingerprint | undefined;
  keepFingerprint(digest: string, fingerprint: Fingerprint): void;
}

/** How one runner project chooses its test files, so that a query can name a new one without loading a config. */
export interface TestPatterns {
  project: string;
  /** The root-relative folder that the patterns are relative to. */
  folder: string;
  /** `glob` patterns match relative paths; `regex` patterns match absolute ones, with `<root>` for the root. */
  include: Pattern[];
  exclude: Pattern[];
  /** If any are given, the root-relative path must also contain one of them. */
  filters: string[];
}

export type Pattern = { glob: string } | { regex: string };

/** The record of a finding that no complete run supports. It never counts as current. */
export const NO_RECORD: SealedRecord = { inputs: [], doubt: { code: 'incomplete' } };
