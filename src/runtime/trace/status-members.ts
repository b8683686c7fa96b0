// Notices which members of a `stat` a test looks at, so that a result depends on those and on no others.
import { inspect } from 'node:util';
import { STATUS_MEMBERS, type StatusMember } from '../../model/inputs.ts';
import { intercept } from '../intercept.ts';

// Taken before any test can replace them.
const { assign, create, defineProperty, getPrototypeOf, keys } = Object;

/** A worker's clean-up may put Node's own function back, so the wrappers are what is remembered. */
const wrappers = new WeakSet<object>();
/** `isFile()` and its like read `mode` for the kind of the path, which is recorded anyway. */
let isAskingKind = false;

/** Turns the members into accessors. Unlike a proxy, such an object can still be cloned and sent to a thread. */
export function watchMembers(status: Record<string, unknown>, look: (member: StatusMember) => void): void {
  watchKindQuestions(getPrototypeOf(status) as object);
  for (const name of keys(status)) {
    const member = STATUS_MEMBERS.find((known) => known === name.replace(/[MN]s$/, ''));
    if (!member) continue;
    let value = status[name];
    defineProperty(status, name, {
      get: () => (isAskingKind || look(member), value),
      set: (given: unknown) => (value = given),
    });
  }
  defineProperty(status, inspect.custom, { value: withPlainMembers, configurable: true });
}

function watchKindQuestions(prototype: object | null): void {
  if (!prototype) return;
  if (!Object.hasOwn(prototype, '_checkModeProperty'))
    return watchKindQuestions(getPrototypeOf(prototype) as object | null);
  const method = (): object => Reflect.get(prototype, '_checkModeProperty') as object;
  if (wrappers.has(method())) return;
  intercept(prototype, '_checkModeProperty', (args, call) => {
    isAskingKind = true;
    try {
      return call(args);
    } finally {
      isAskingKind = false;
    }
  });
  wrappers.add(method());
}

/** Makes a status print with its values, as it would without the accessors. */
function withPlainMembers(this: object): unknown {
  return assign(create(getPrototypeOf(this) as object) as object, this);
}
