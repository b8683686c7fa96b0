// Adds probes to a mutated file, to record whether a test executes the changed code.
import type { Node } from 'oxc-parser';
import { PROBE_GLOBAL } from '../model/variant.ts';
import { isFunction, unwrapped } from './nodes.ts';
import { childKeys, childrenAt, parse } from './parse.ts';
import { entryOf, functionEntry, siteInList, startOf, withProbes, type Site } from './sites.ts';

export type Probed =
  /** The mutated text with probes, each reporting `probe`. No line has moved. */
  | { kind: 'probed'; text: string }
  /** The file cannot hold a probe, so loading it counts as reaching the change. */
  | { kind: 'whole' }
  | { kind: 'syntax-error'; message: string; offset: number };

const STATEMENT_LISTS: Record<string, string> = {
  Program: 'body',
  BlockStatement: 'body',
  StaticBlock: 'body',
  TSModuleBlock: 'body',
  SwitchCase: 'consequent',
};
const HAS_LONE_STATEMENT = /^(?:If|For|ForIn|ForOf|While|DoWhile|With)Statement$/;

/**
 * Puts a probe at each statement of `mutated` that differs from `original`. The two trees are
 * compared, not the edit's range, so a wide anchor around a small change probes only that change.
 */
export function probeChanges(file: string, original: string, mutated: string, probe: number): Probed {
  const found = changedSites(file, original, mutated);
  if (!Array.isArray(found)) return found;
  return {
    kind: 'probed',
    text: withProbes(
      mutated,
      found.map((site) => [site, reachCall(probe)]),
    ),
  };
}

/** The places in `mutated` at which a probe shows that the changed code ran. */
export function changedSites(
  file: string,
  original: string,
  mutated: string,
): Site[] | Exclude<Probed, { kind: 'probed' }> {
  const [before, after] = [parse(file, original), parse(file, mutated)];
  if (before.kind !== 'parsed' || after.kind === 'opaque') return { kind: 'whole' };
  if (after.kind === 'syntax-error') return after;

  const finder = new SiteFinder(original, mutated);
  finder.compare(before.program, after.program, entryOf(after.program, mutated));
  return finder.sites.size === 0 ? { kind: 'whole' } : [...finder.sites.values()];
}

/**
 * The call uses `?.`, because a function's text may be sent to a thread or `vm` context that lacks
 * the global.
 */
export function reachCall(probe: number): string {
  return `globalThis.${PROBE_GLOBAL}?.reach(${probe})`;
}

class SiteFinder {
  readonly sites = new Map<string, Site>();
  readonly #original: string;
  readonly #mutated: string;
  #marks = 0;

  constructor(original: string, mutated: string) {
    this.#original = original;
    this.#mutated = mutated;
  }

  /**
   * Compares an old node `a` with a new node `b`. `site` is where the probe goes if `b` itself
   * differs.
   */
  compare(a: Node | null, b: Node | null, site: Site): void {
    if (this.#same(a, b)) return;
    if (!a || !b) return this.#mark(site);
    const own = (isFunction(a) && functionEntry(b, this.#mutated)) || site;
    if (a.type !== b.type) return this.#mark(own);

    const marks = this.#marks;
    if (scalarsOf(a) !== scalarsOf(b)) this.#mark(own);
    for (const key of childKeys(b)) {
      const [olds, news] = [childrenAt(a, key), childrenAt(b, key)];
      // A function's name takes effect where it is declared, not when it is called.
      const outer = key === 'id' ? site : own;
      if (STATEMENT_LISTS[b.type] === key) this.#compareLists(olds as Node[], news as Node[], b);
      else if (olds.length !== news.length) this.#mark(outer);
      else
        news.forEach((child, index) =>
          this.compare(olds[index] ?? null, child, siteOf(b, key, child) ?? outer),
        );
    }
    // Only a comment or the layout differs.
    if (this.#marks === marks) this.#mark(b.type === 'BlockStatement' ? entryOf(b, this.#mutated) : own);
  }

  #compareLists(olds: Node[], news: Node[], owner: Node): void {
    const shortest = Math.min(olds.length, news.length);
    let head = 0;
    while (head < shortest && this.#same(olds[head] ?? null, news[head] ?? null)) head++;
    const siteAt = (index: number): Site => siteInList(news, index, owner, this.#mutated);
    if (olds.length === news.length) {
      for (let index = head; index < news.length; index++)
        this.compare(olds[index] ?? null, news[index] ?? null, siteAt(index));
    } else {
      // One probe is enough, because execution passes the first difference to reach any later one.
      this.#mark(siteAt(head));
    }
  }

  #same(a: Node | null, b: Node | null): boolean {
    if (!a || !b) return a === b;
    return this.#original.slice(startOf(a), a.end) === this.#mutated.slice(startOf(b), b.end);
  }

  #mark(site: Site): void {
    this.#marks++;
    this.sites.set(`${site.form} ${site.start}`, site);
  }
}

/** The site of a child that can run, or not run, apart from its parent. */
function siteOf(parent: Node, key: string, child: Node | null): Site | undefined {
  if (!child) return undefined;
  const { start, end } = child;
  if (HAS_LONE_STATEMENT.test(parent.type) && /^(?:body|consequent|alternate)$/.test(key)) {
    return { form: 'statement', start, end };
  }
  // Do not wrap a function or class, because it would no longer get its name from the field.
  if (
    parent.type === 'PropertyDefinition' &&
    key === 'value' &&
    !/Function|Class/.test(unwrapped(child).type)
  ) {
    return { form: 'expression', start, end };
  }
  return undefined;
}

/** Operators, names, flags and the like. */
function scalarsOf(node: Node): string {
  const scalars = Object.entries(node).filter(
    ([key, value]) => typeof value !== 'object' && key !== 'start' && key !== 'end',
  );
  return scalars.map(([key, value]) => `${key}=${String(value)}`).join();
}
