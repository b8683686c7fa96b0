import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../model/refusal.ts';

const MOST_TRIES = 4;
const MOST_WAIT_S = 120;
const REQUEST_LIMIT_MS = 30_000;

/** The REST API of one repository on GitHub, as the variables of a workflow name it. Only the posting commands use it. */
export class GitHub {
  readonly #api: string;
  readonly #repository: string;
  readonly #token: string;
  readonly #signal: AbortSignal | undefined;

  constructor(env: NodeJS.ProcessEnv, signal?: AbortSignal) {
    const token = env['GITHUB_TOKEN'] || env['GH_TOKEN'];
    const repository = env['GITHUB_REPOSITORY'] ?? '';
    if (!token || !/^[\w.-]+\/[\w.-]+$/.test(repository))
      throw new Refusal(
        'no-github',
        'Posting needs a token and a repository.',
        'Set GITHUB_TOKEN, and GITHUB_REPOSITORY to owner/name.',
      );
    this.#api = (env['GITHUB_API_URL'] || 'https://api.github.com').replace(/\/$/, '');
    this.#repository = repository;
    this.#token = token;
    this.#signal = signal;
  }

  /** Every item of a list, over all its pages. */
  async list<Item>(path: string): Promise<Item[]> {
    const items: Item[] = [];
    let url: string | undefined = `${this.#urlOf(path)}${path.includes('?') ? '&' : '?'}per_page=100`;
    while (url !== undefined) {
      const response = await this.#request('GET', url);
      items.push(...((await response.json()) as Item[]));
      url = /<([^>]+)>;\s*rel="next"/.exec(response.headers.get('link') ?? '')?.[1];
      if (url !== undefined && new URL(url).origin !== new URL(this.#api).origin)
        throw new Refusal(
          'github-failed',
          'GitHub named a next page on another host, which does not get the token.',
          'Check GITHUB_API_URL.',
        );
    }
    return items;
  }

  /** Throws a `Refusal` with the code `github-read-only` if the token may not write. */
  async write<Item>(method: 'POST' | 'PATCH', path: string, body: object): Promise<Item> {
    return (await (await this.#request(method, this.#urlOf(path), body)).json()) as Item;
  }

  /** Whose token it is. Nothing for the token of a workflow, which writes as a bot. */
  async login(): Promise<string | undefined> {
    const response = await this.#request('GET', `${this.#api}/user`).catch(() => undefined);
    return ((await response?.json()) as { login?: string } | undefined)?.login;
  }

  #urlOf(path: string): string {
    return `${this.#api}/repos/${this.#repository}/${path}`;
  }

  async #request(method: string, url: string, body?: object): Promise<Response> {
    for (let tries = 1; ; tries++) {
      const response = await this.#fetch(method, url, body);
      if (response.ok) return response;
      const message = ((await response.json().catch(() => ({}))) as { message?: string }).message ?? '';
      const waitS = waitOf(response, message, method);
      if (waitS === undefined || waitS > MOST_WAIT_S || tries === MOST_TRIES)
        throw refusalFor(response.status, message, waitS);
      await sleep(waitS * 1_000, undefined, { signal: this.#signal });
    }
  }

  async #fetch(method: string, url: string, body?: object): Promise<Response> {
    try {
      return await fetch(url, {
        method,
        headers: {
          accept: 'application/vnd.github+json',
          authorization: `Bearer ${this.#token}`,
          'content-type': 'application/json',
          'user-agent': 'redproof',
          'x-github-api-version': '2022-11-28',
        },
        body: body && JSON.stringify(body),
        signal: AbortSignal.any([
          AbortSignal.timeout(REQUEST_LIMIT_MS),
          ...(this.#signal ? [this.#signal] : []),
        ]),
      });
    } catch {
      this.#signal?.throwIfAborted();
      throw new Refusal(
        'github-failed',
        `${new URL(url).origin} could not be reached.`,
        'Check the network and GITHUB_API_URL, and try again.',
      );
    }
  }
}

/** The seconds after which to try again, if that may help. A write that met a server's error may have been made. */
function waitOf({ status, headers }: Response, message: string, method: string): number | undefined {
  if (status >= 500) return method === 'POST' ? undefined : 1;
  if (status !== 403 && status !== 429) return undefined;
  if (headers.has('retry-after')) return Number(headers.get('retry-after')) || 0;
  if (headers.get('x-ratelimit-remaining') === '0')
    return Math.max(0, Number(headers.get('x-ratelimit-reset')) - Date.now() / 1_000);
  // Only its wording tells this limit from a lack of permission.
  return status === 429 || /rate limit/i.test(message) ? 60 : undefined;
}

function refusalFor(status: number, message: string, waitS: number | undefined): Refusal {
  if (waitS !== undefined && status < 500)
    return new Refusal(
      'github-rate-limit',
      `GitHub's rate limit is reached for another ${Math.ceil(waitS)} s.`,
      'Run the command again then. Nothing is posted twice.',
    );
  if (status === 403)
    return new Refusal(
      'github-read-only',
      'The token may not write to this repository, as is so for a pull request from a fork.',
      'Give the workflow `pull-requests: write` or `issues: write`.',
    );
  return new Refusal(
    'github-failed',
    `GitHub answered ${status}: ${message.slice(0, 300)}`,
    'Check the token and the repository, and try again.',
  );
}
