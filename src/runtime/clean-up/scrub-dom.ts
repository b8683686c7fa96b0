// Empties a DOM environment that cannot be renewed between runs. Such a process is usable afterwards, but never clean.
import { intercept, isRecord } from '../intercept.ts';

interface DomElement {
  innerHTML: string;
  getAttributeNames(): string[];
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
}

interface DomWindow {
  document: { documentElement: DomElement; head: DomElement; body: DomElement; cookie: string };
  location: { href: string };
  history: { replaceState(state: null, title: string, url: string): void };
  localStorage?: { clear(): void };
  sessionStorage?: { clear(): void };
}

/** Puts a DOM environment back as it was when this was made. */
export class DomScrub {
  readonly #window = globalThis as unknown as DomWindow;
  readonly #document = this.#window.document;
  readonly #url = this.#window.location.href;
  readonly #elements = [this.#document.documentElement, this.#document.head, this.#document.body];
  readonly #attributes = this.#elements.map(attributesOf);
  readonly #markup = [this.#document.head.innerHTML, this.#document.body.innerHTML] as const;
  #listeners: (() => void)[] = [];

  /** `byProject` says whether the code that runs now is the project's: packages add their listeners once. */
  constructor(byProject: () => boolean) {
    for (const target of [globalThis, this.#document] as unknown as EventTarget[]) {
      intercept(target, 'addEventListener', (args, call) => {
        const listener = args as Parameters<EventTarget['removeEventListener']>;
        if (byProject()) this.#listeners.push(() => target.removeEventListener(...listener));
        return call(args);
      });
    }
  }

  static isNeeded(): boolean {
    return isRecord(Reflect.get(globalThis, 'document')) && 'location' in globalThis;
  }

  /** False if something could not be put back. */
  restore(): boolean {
    for (const remove of this.#listeners.splice(0)) remove();
    // Packages hold on to the elements themselves, so these are emptied and never replaced.
    const { documentElement, head, body, cookie } = this.#document;
    if ([documentElement, head, body].some((element, index) => element !== this.#elements[index]))
      return false;
    [head.innerHTML, body.innerHTML] = this.#markup;
    for (const [index, element] of this.#elements.entries()) {
      for (const name of element.getAttributeNames()) element.removeAttribute(name);
      for (const [name, value] of this.#attributes[index] ?? []) element.setAttribute(name, value);
    }
    for (const key of ['localStorage', 'sessionStorage'] as const) {
      if (readGlobal(key)) this.#window[key]?.clear();
    }
    if (this.#window.location.href !== this.#url) this.#window.history.replaceState(null, '', this.#url);
    return cookie === '';
  }
}

function attributesOf(element: DomElement): [string, string][] {
  return element.getAttributeNames().map((name) => [name, element.getAttribute(name) ?? '']);
}

export function readGlobal(key: string): unknown {
  try {
    return Reflect.get(globalThis, key);
  } catch {
    // Storage throws on an opaque origin.
    return undefined;
  }
}
