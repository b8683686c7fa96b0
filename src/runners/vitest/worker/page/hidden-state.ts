// Notices when a run uses a part of the browser that may keep a state. Only what is named here is taken to keep none.
import { isClass } from '../../../../runtime/clean-up/shared-objects.ts';
import { intercept, isRecord } from '../../../../runtime/intercept.ts';

/** Of the window's own members. The scrub puts back the document and both storages, and ends timers and listeners. */
const STATELESS_IN_WINDOW =
  /^(?:(?:set|clear)(?:Timeout|Interval)|(?:request|cancel)(?:AnimationFrame|IdleCallback)|(?:add|remove)EventListener|(?:de|en)codeURI\w*|(?:un)?escape|parse\w+|is(?:NaN|Finite)|eval|atob|btoa|queueMicrotask|structuredClone|reportError|createImageBitmap|get(?:ComputedStyle|Selection)|matchMedia|scroll\w*|focus|blur|alert|confirm|prompt|print|postMessage|self|frames|event|(?:local|session)Storage|crypto|screen|visualViewport|frameElement|trustedTypes|navigator|clientInformation|performance|history|customElements|on[a-z]+|[A-Z_].*)$/;

/** By the objects that stay for as long as the window. */
const stateless = (): [owner: object, names: RegExp][] => [
  [
    Document.prototype,
    /^(?:(?:create|get|query|import|adopt|element|caret|has)[A-Z]?\w*|evaluate|\w+Elements?|\w+ElementChild|body|head|children|defaultView|doctype|implementation|forms|images|links|scripts|styleSheets|timeline|currentScript|title|dir|all|on[a-z]+)$/,
  ],
  [Navigator.prototype, /^(?:languages|userAgentData|plugins|mimeTypes)$/],
  [Performance.prototype, /^(?:now|mark|measure|clear\w+|get\w+|toJSON|timing|memory)$/],
  [History.prototype, /^state$/],
  [CustomElementRegistry.prototype, /^get\w*$/],
  [CSS, /^(?!registerProperty$)/],
  [console, /^(?!count|time$)/],
];

/** Whether reading this member of the window, or of one of its namespaces, gives an object that may keep a state. */
export function mayKeepState(owner: object, name: string): boolean {
  return owner === window ? !STATELESS_IN_WINDOW.test(name) : owner === CSS;
}

export function watchHiddenState(mark: (what: string) => void): void {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(window))) {
    if (typeof value !== 'function' || !isNative(value as object)) continue;
    if (!STATELESS_IN_WINDOW.test(name)) watchCalls(window, name, mark);
    else if (isClass(value as object) && livesOn(value as object))
      Reflect.set(
        window,
        name,
        new Proxy(value as new () => object, {
          construct: (target, args, newTarget) => (
            mark(name),
            Reflect.construct(target, args, newTarget) as object
          ),
        }),
      );
  }
  for (const [owner, names] of stateless()) {
    for (const name of Object.getOwnPropertyNames(owner))
      if (name !== 'constructor' && !names.test(name)) watchMember(owner, name, mark);
  }
}

export function watchCalls(owner: object, name: string, mark: (what: string) => void): void {
  intercept(owner, name, (args, call) => (mark(name), call(args)));
}

/** A getter is harmless as long as it gives no object. */
function watchMember(owner: object, name: string, mark: (what: string) => void): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner, name);
  if (!descriptor?.get) return watchCalls(owner, name, mark);
  watchCalls(descriptor, 'set', () => mark(name));
  intercept(descriptor, 'get', (args, call) => {
    const value = call(args);
    if (isRecord(value)) mark(name);
    return value;
  });
  Reflect.defineProperty(owner, name, descriptor);
}

function isNative(value: object): boolean {
  return Function.prototype.toString.call(value).endsWith('{ [native code] }');
}

/** An instance that gets events from outside the document, such as a worker or a socket, outlives the run that made it. */
function livesOn(constructor: object): boolean {
  const prototype: unknown = Reflect.get(constructor, 'prototype');
  const endsWithDocument = [
    Node,
    AbortSignal,
    Animation,
    FileReader,
    MediaQueryList,
    MessagePort,
    Window,
    Performance,
    OffscreenCanvas,
  ].some((base) => prototype === base.prototype || prototype instanceof base);
  return prototype instanceof EventTarget && !endsWithDocument;
}
