// Answers what Vitest's frame asks of its server, from memory where the answer cannot have changed.
import type { Choice } from '../../../../model/choice.ts';
import { describeReported } from '../errors.ts';
import { emit } from './stand-ins/events.ts';

type Calls = Record<string, ((...args: unknown[]) => Promise<unknown>) | undefined>;

/** Calls that only feed Vitest's reporters. Facts travel as events instead. */
const REPORTING = /^(?:onQueued|onCollected|onTaskUpdate|onAfterSuiteRun|snapshotSaved)$/;
const REMEMBERED = /^(?:getBrowserFileSourceMap|resolveSnapshot(?:Raw)?Path|readSnapshotFile(?:Data)?)$/;

// Taken before any test can replace them.
const { parse, stringify } = JSON;

export class ServerCalls {
  /** Calls that the server has not answered yet. */
  pending = 0;
  #hasMocks = false;
  readonly #answers = new Map<string, string>();
  readonly #job: () => Choice;

  constructor(job: () => Choice) {
    this.#job = job;
  }

  /** Stands in for one of the objects through which the frame calls its server. */
  standInFor(calls: object): object {
    return new Proxy(calls as Calls, {
      get: (target, method) =>
        typeof method !== 'string' || method === 'then' || method.startsWith('$')
          ? (Reflect.get(target, method) as unknown)
          : (...args: unknown[]) => this.#answer(target, method, args),
    });
  }

  async #answer(calls: Calls, method: string, args: unknown[]): Promise<unknown> {
    const { plain } = this.#job();
    if (REPORTING.test(method) || (method === 'clearMocks' && !this.#hasMocks)) return undefined;
    this.#hasMocks ||= method === 'registerMock';
    if (method === 'sendCdpEvent') emit({ type: 'devtools' });
    if (method === 'onTaskArtifactRecord') return args[1];
    if (method === 'onUnhandledError')
      return emit({ type: 'error', error: describeReported(args[0], 'unhandled') });
    if (method === 'sendLog') return plain && printed(args[1] as { content: string });
    // Even when told to update none, Vitest rewrites a snapshot file that holds one that no test checked.
    if (/^(?:save|remove)SnapshotFile$/.test(method) && !plain?.update) return undefined;
    if (method.startsWith('readSnapshotFile')) emit({ type: 'read', path: String(args[0]) });
    if (method === 'resolveMock') return notingMock(String(args[0]), await this.#ask(calls, method, args));
    if (!REMEMBERED.test(method) || plain) return this.#ask(calls, method, args);

    const key = stringify([method, args]);
    // Vitest writes to what it is given, so each call gets a copy.
    if (!this.#answers.has(key)) this.#answers.set(key, stringify([await this.#ask(calls, method, args)]));
    return (parse(this.#answers.get(key) ?? '') as unknown[])[0];
  }

  async #ask(calls: Calls, method: string, args: unknown[]): Promise<unknown> {
    this.pending++;
    try {
      return await calls[method]?.(...args);
    } finally {
      this.pending--;
    }
  }
}

/** The server has looked for a manual mock: of a package by its specifier, and of any other module by its file's name. */
function notingMock(specifier: string, answer: unknown): unknown {
  const { mockType, resolvedId } = answer as { mockType: string; resolvedId: string };
  if (mockType !== 'manual' && mockType !== 'autospy')
    emit({ type: 'inputs', inputs: [specifier, resolvedId].map((name) => ({ kind: 'mockable', name })) });
  return answer;
}

function printed({ content }: { content: string }): void {
  for (const type of ['output', 'printed'] as const) emit({ type, text: `${content}\n` });
}
