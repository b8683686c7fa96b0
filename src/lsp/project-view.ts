// What the daemon has said of each file, beside the documents that the editor has open.
import { basename, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Location } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { EvidenceEntry, FileEntry, TestsEntry } from '../daemon/editors/view.ts';
import { isUnder, realPath, rootRelative, staysInside } from '../project/paths.ts';
import { realFile } from '../project/real-file.ts';
import { AS_ON_DISK, placementOf, type Placement } from './placement.ts';

/** An entry of the daemon's, with the way to carry its places to the editor. */
export type Placed<Entry> = Entry & { placement: Placement };

/** All that can be shown of one file. */
export interface FileView {
  file: string;
  uri: string;
  document?: TextDocument;
  tests?: Placed<TestsEntry>;
  evidence?: Placed<EvidenceEntry>;
}

export class ProjectView {
  readonly root: string;
  readonly tests = new Map<string, TestsEntry>();
  readonly evidence = new Map<string, EvidenceEntry>();
  /** The editor's folder as the editor spells it, which may be through a link. */
  readonly #folder: string;
  readonly #realFolder: string;
  /** The folders of this project that other servers of the same editor show. */
  readonly #otherFolders: string[];
  /** By file. The one that was opened or saved last comes last. */
  readonly #documents = new Map<string, TextDocument>();
  readonly #placements = new WeakMap<FileEntry, { text: string; placement: Placement }>();

  constructor(root: string, folder: string, otherFolders: readonly string[]) {
    this.root = root;
    this.#folder = folder;
    this.#realFolder = realPath(folder);
    this.#otherFolders = otherFolders.flatMap((other) => realFile(root, other) ?? []).filter(staysInside);
  }

  /** Servers that share a project would show a mark twice, and one of them would not know of unsaved edits. */
  shows(file: string): boolean {
    if (this.#otherFolders.length === 0) return true;
    const own = rootRelative(this.root, this.#realFolder);
    const isNearer = (other: string): boolean => other !== own && isUnder(own, other) && isUnder(other, file);
    return isUnder(own, file) && !this.#otherFolders.some(isNearer);
  }

  /** The latest first. */
  get openFiles(): string[] {
    return [...this.#documents.keys()].toReversed();
  }

  /** Gives the document's file, unless it is none that this server shows. */
  open(document: TextDocument): string | undefined {
    const file = this.close(document.uri) ?? this.#fileOnDisk(document.uri);
    if (file !== undefined) this.#documents.set(file, document);
    return file;
  }

  close(uri: string): string | undefined {
    const file = this.openFileAt(uri);
    if (file !== undefined) this.#documents.delete(file);
    return file;
  }

  openFileAt(uri: string): string | undefined {
    return [...this.#documents].find(([, document]) => document.uri === uri)?.[0];
  }

  uriOf(file: string): string {
    const path = join(this.root, file);
    const inFolder = rootRelative(this.#realFolder, path);
    return (
      this.#documents.get(file)?.uri ??
      pathToFileURL(staysInside(inFolder) ? join(this.#folder, inFolder) : path).href
    );
  }

  of(file: string): FileView {
    const document = this.#documents.get(file);
    return {
      file,
      uri: this.uriOf(file),
      document,
      tests: this.#placed(this.tests.get(file), document),
      evidence: this.#placed(this.evidence.get(file), document),
    };
  }

  at(uri: string): FileView | undefined {
    const file = this.openFileAt(uri);
    return file === undefined ? undefined : this.of(file);
  }

  /** The start of a line that the view of the tests names. Undefined if the editor has changed that line. */
  locationOf({ file, line }: { file: string; line: number }): Location | undefined {
    const { uri, document, tests } = this.of(file);
    const range = (document ? tests?.placement : AS_ON_DISK)?.range({ line, column: 1, endColumn: 1 });
    return range && { uri, range };
  }

  #placed<Entry extends FileEntry>(
    entry: Entry | undefined,
    document?: TextDocument,
  ): Placed<Entry> | undefined {
    if (!entry || !document) return entry && { ...entry, placement: AS_ON_DISK };
    // The daemon has not heard yet that the file is open.
    if (entry.text === undefined) return undefined;
    const text = document.getText();
    const known = this.#placements.get(entry);
    const placement = known?.text === text ? known.placement : placementOf(entry.text, text);
    this.#placements.set(entry, { text, placement });
    return { ...entry, placement };
  }

  /** A new file has no real path before its first save, but its folder has. */
  #fileOnDisk(uri: string): string | undefined {
    if (!uri.startsWith('file:')) return undefined;
    const path = fileURLToPath(uri);
    const folder = realFile(this.root, dirname(path));
    const file =
      realFile(this.root, path) ??
      (folder && rootRelative(this.root, join(this.root, folder, basename(path))));
    return file !== undefined && staysInside(file) && this.shows(file) ? file : undefined;
  }
}
