// Puts a page's document and storages back as they were before the project's code ran.

/** A script may declare what cannot be deleted, and a frame has a window of its own that nobody watches. */
const UNWATCHED = 'script, iframe, frame, object, embed';

export class DocumentState {
  readonly #body = document.body.cloneNode(true);
  readonly #kept = [document.documentElement, document.head].map((element) => ({
    element,
    attributes: [...element.attributes].map(({ name, value }) => [name, value] as const),
    children: new Set<Node>(element.childNodes),
  }));
  readonly #handlers = [document, document.documentElement, document.head].flatMap(handlersOf);
  readonly #storages = [localStorage, sessionStorage].map((storage) => ({
    storage,
    items: Object.entries<string>(storage),
  }));
  readonly #look = this.#describe();
  readonly #observer = new MutationObserver((records) => this.#notice(records));
  #hadUnwatched = false;

  constructor() {
    this.#observer.observe(document, { childList: true, subtree: true });
  }

  /** False if the run has left something that cannot be put back. */
  restore(): boolean {
    this.#notice(this.#observer.takeRecords());
    for (const { element, attributes, children } of this.#kept) {
      for (const child of Array.from(element.childNodes))
        if (!children.has(child) || child === document.body) child.remove();
      for (const name of element.getAttributeNames()) element.removeAttribute(name);
      for (const [name, value] of attributes) element.setAttribute(name, value);
    }
    // A new body has no listeners, focus or shadow root.
    document.documentElement.append(this.#body.cloneNode(true));
    this.#observer.takeRecords();
    for (const [owner, name] of this.#handlers)
      if (Reflect.get(owner, name) !== null) Reflect.set(owner, name, null);
    if (document.adoptedStyleSheets.length > 0) document.adoptedStyleSheets = [];
    for (const animation of document.getAnimations()) animation.cancel();
    getSelection()?.removeAllRanges();
    if (scrollX !== 0 || scrollY !== 0) scrollTo(0, 0);
    performance.clearMarks();
    performance.clearMeasures();
    for (const { storage, items } of this.#storages) {
      storage.clear();
      for (const [key, value] of items) storage.setItem(key, value);
    }
    return !this.#hadUnwatched && this.#describe() === this.#look;
  }

  #notice(records: readonly MutationRecord[]): void {
    this.#hadUnwatched ||= records.some(({ addedNodes }) =>
      [...addedNodes].some(
        (node) => node instanceof Element && (node.matches(UNWATCHED) || node.querySelector(UNWATCHED)),
      ),
    );
  }

  /** What a run can change without calling anything that is watched. */
  #describe(): string {
    const top = window.top ?? window;
    const rules = [...document.styleSheets].map(
      (sheet) => sheet.href ?? [...sheet.cssRules].map(({ cssText }) => cssText),
    );
    return JSON.stringify([
      [location.href, document.cookie, document.childNodes.length, document.head.outerHTML, rules],
      [top.location.href, Reflect.ownKeys(top).length, top.document.body.outerHTML],
    ]);
  }
}

function handlersOf(owner: object): [owner: object, name: string][] {
  const names: string[] = [];
  for (const name in owner) if (name.startsWith('on') && Reflect.get(owner, name) === null) names.push(name);
  return names.map((name) => [owner, name]);
}
