// Hands pages to workers. A page that is given back is renewed and used again, since a new one costs several times as much.
import type { TestProject } from 'vitest/node';
import { Page, type PageParts } from './page.ts';

export class PagePool {
  /** A worker holds one page for each project, so that it need not start anew when it returns to one. */
  readonly #held = new Map<Page, number>();
  /** The pages that no worker holds, each with whether it has been renewed. */
  readonly #idle = new Map<Page, Promise<boolean>>();

  /** The worker's page, with the frame of its last run if that is fit and `mayBeUsed`. */
  async take(worker: number, parts: PageParts, mayBeUsed: boolean): Promise<Page> {
    const held = this.#heldBy(worker).find(({ project }) => project === parts.project);
    if (held?.isOpen && !held.needsNewFrame && mayBeUsed) return held;
    if (held) this.#giveBack(held);
    const page = (await this.#renewedFor(parts.project)) ?? new Page(parts);
    this.#held.set(page, worker);
    return page;
  }

  release(worker: number): void {
    for (const page of this.#heldBy(worker)) this.#giveBack(page);
  }

  withSession(sessionId: unknown): Page | undefined {
    return [...this.#held.keys()].find((page) => page.sessionId === sessionId);
  }

  /** A used frame keeps the modules that it was given, and so would not see an edit. */
  retireFrames(): void {
    for (const page of this.#held.keys()) page.needsNewFrame = true;
  }

  close(detail?: string): void {
    for (const page of [...this.#held.keys(), ...this.#idle.keys()]) page.close(detail);
  }

  #heldBy(worker: number): Page[] {
    return [...this.#held].flatMap(([page, holder]) => (holder === worker ? [page] : []));
  }

  #giveBack(page: Page): void {
    this.#held.delete(page);
    this.#idle.set(page, page.renew());
  }

  async #renewedFor(project: TestProject): Promise<Page | undefined> {
    for (const [page, renewal] of this.#idle) {
      if (page.project !== project) continue;
      this.#idle.delete(page);
      if ((await renewal) && page.isOpen) return page;
    }
    return undefined;
  }
}
