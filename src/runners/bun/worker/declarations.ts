// Stands between a test file and the functions of `bun:test`, to learn its tests and to run around each of them.
import { optionIn } from '../../../runtime/guard/fs-functions.ts';
import { intercept, isRecord } from '../../../runtime/intercept.ts';
import type { Callable, Members } from './bun.ts';
import type { FileRun, Marks, Task } from './file-run.ts';
import { titleOf, titleOfRow } from './titles.ts';

const HOOKS = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll'] as const;
export type HookType = (typeof HOOKS)[number];

/** The modifiers, such as `test.skip`, each with what it says of the tests that it declares. */
const MODIFIERS: Record<string, Marks> = {
  skip: { isSkipped: true },
  todo: {},
  only: { isOnly: true },
  failing: { inverted: true },
  fails: { inverted: true },
  concurrent: {},
  serial: {},
  sequential: {},
};
/** The same for those that take a condition. */
const CONDITIONAL: Record<string, (condition: boolean) => Marks> = {
  if: (condition) => (condition ? {} : { isSkipped: true }),
  runIf: (condition) => (condition ? {} : { isSkipped: true }),
  skipIf: (condition) => (condition ? { isSkipped: true } : {}),
  failingIf: (condition) => (condition ? { inverted: true } : {}),
  todoIf: () => ({}),
  concurrentIf: () => ({}),
  serialIf: () => ({}),
};

/** Replaces the members of `bun:test`, or of the module that Bun gives for `vitest`. */
export function watchDeclarations(api: Members, run: FileRun): void {
  for (const [name, kind] of Object.entries({
    test: 'test',
    it: 'test',
    describe: 'suite',
    suite: 'suite',
  } as const)) {
    if (api[name]) api[name] = declaring(api[name] as Callable, { run, kind, marks: {} });
    if (api[`x${name}`])
      api[`x${name}`] = declaring(api[`x${name}`] as Callable, { run, kind, marks: { isSkipped: true } });
  }
  for (const [owner, name] of [
    [api, 'setDefaultTimeout'],
    [api['jest'] ?? {}, 'setTimeout'],
  ] as const)
    intercept(owner, name, (args, call) => ((run.timeoutMs = Number(args[0])), call(args)));
  for (const type of HOOKS) {
    intercept(api, type, (args, call) =>
      call(
        args.map((arg) =>
          typeof arg === 'function' ? run.hook(type, arg as Callable, timeoutIn(args)) : arg,
        ),
      ),
    );
  }
}

interface Declaring {
  run: FileRun;
  kind: 'test' | 'suite';
  marks: Marks;
  /** The table of `each`. */
  rows?: unknown[];
}

/** A member that is not known here is Bun's own, and the tests that it declares show only in Bun's report. */
function declaring(native: Callable, how: Declaring): Callable {
  const further = (inner: unknown, marks: Marks, rows = how.rows): Callable =>
    declaring(inner as Callable, { ...how, marks: { ...how.marks, ...marks }, rows });
  return new Proxy(native, {
    apply: (_, __, args: unknown[]) => declare(native, how, args),
    get(_, key): unknown {
      // Under the variable that keeps it from writing snapshots, Bun would refuse `only`.
      if (key === 'only' && how.run.appliesOnly) return further(native, { isOnly: true });
      const member: unknown = Reflect.get(native, key);
      if (typeof key !== 'string' || typeof member !== 'function' || key in Function.prototype) return member;
      if (Object.hasOwn(MODIFIERS, key)) return further(member, MODIFIERS[key] ?? {});
      const method = (member as Callable).bind(native);
      if (key === 'each')
        return (...args: unknown[]) =>
          isTable(args[0]) ? further(method(...args), {}, args[0]) : method(...args);
      const marksOf = CONDITIONAL[key];
      return marksOf ? (condition: unknown) => further(method(condition), marksOf(!!condition)) : method;
    },
  });
}

/** The timeout that the arguments of a test or a hook give, as a number or in their options. */
function timeoutIn([, ...args]: unknown[]): number | undefined {
  return args.map((arg) => optionIn(arg, 'timeout') ?? arg).find((value) => typeof value === 'number');
}

function isTable(value: unknown): value is unknown[] {
  return Array.isArray(value) && !('raw' in value);
}

function declare(native: Callable, { run, kind, marks, rows }: Declaring, args: unknown[]): unknown {
  const at = args.findLastIndex((arg) => typeof arg === 'function');
  // A suite may have no title.
  const title = at === 0 ? undefined : titleOf(args[0]);
  const valuesOf = (row: unknown): unknown[] => (Array.isArray(row) ? row : [row]);
  const titles = rows?.map((row, index) => titleOfRow(title ?? '', valuesOf(row), index)) ?? [title];
  const tasks = titles.map((one) => run.declare(kind, one, { ...marks, timeoutMs: timeoutIn(args) }));
  if (at === -1) return native(...args);

  // Bun calls the one function for each row in turn. A row that is tried again comes with the same values.
  let last = -1;
  const taskFor = (values: unknown[]): Task => {
    const isRow = (row: unknown): boolean =>
      valuesOf(row).every((value, place) => Object.is(value, values[place]));
    const next = rows?.findIndex((row, index) => index > last && isRow(row)) ?? 0;
    if (next !== -1) last = next;
    return tasks[Math.max(last, 0)] as Task;
  };
  const own = args[at] as Callable;
  const given = args.with(at, kind === 'suite' ? run.suite(own, taskFor) : run.body(own, taskFor));
  // An experiment counts the first try.
  const once = (arg: unknown): unknown =>
    typeof arg === 'object' && isRecord(arg) ? { ...arg, retry: undefined } : arg;
  return native(...(run.isPlain ? given : given.map(once)));
}
