import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

interface Post {
  id: number;
  number: number;
  body: string;
  user: { login: string; type: string };
}

export interface MockGitHub {
  env: Record<string, string>;
  comments: Post[];
  issues: Post[];
  /** Answers that come before the next real one. */
  obstacles: { status: number; headers: Record<string, string> }[];
}

/** The comments and issues of GitHub's REST API on loopback: pages, rate limits, the size limit and the token of a fork. */
export async function mockGitHub(): Promise<MockGitHub> {
  const mock: MockGitHub = { env: {}, comments: [], issues: [], obstacles: [] };
  const server = createServer((request, response) => {
    const url = new URL(request.url ?? '', mock.env.GITHUB_API_URL);
    const reply = (status: number, body: object, headers = {}): void =>
      void response.writeHead(status, headers).end(JSON.stringify(body));
    const obstacle = mock.obstacles.shift();
    const list = url.pathname.includes('comments') ? mock.comments : mock.issues;
    if (obstacle) return reply(obstacle.status, { message: 'API rate limit exceeded' }, obstacle.headers);
    if (
      url.pathname === '/user' ||
      (request.method !== 'GET' && request.headers.authorization !== 'Bearer writer')
    )
      return reply(403, { message: 'Resource not accessible by integration' });
    if (request.method === 'GET') {
      const [page, size] = [
        Number(url.searchParams.get('page') ?? 1),
        Math.min(100, Number(url.searchParams.get('per_page') ?? 30)),
      ];
      url.searchParams.set('page', String(page + 1));
      return reply(
        200,
        list.slice((page - 1) * size, page * size),
        page * size < list.length ? { link: `<${url.href}>; rel="next"` } : {},
      );
    }
    void json(request).then((sent) => {
      const { body } = sent as Post;
      if (body.length > 65_536) return reply(422, { message: 'Validation Failed' });
      if (request.method === 'POST')
        list.push({
          id: list.length,
          number: list.length,
          body,
          user: { login: 'github-actions[bot]', type: 'Bot' },
        });
      const post = request.method === 'POST' ? list.at(-1)! : list[Number(url.pathname.split('/').at(-1))]!;
      return reply(request.method === 'POST' ? 201 : 200, Object.assign(post, { body }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  mock.env = {
    GITHUB_API_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    GITHUB_REPOSITORY: 'shop/shop',
    GITHUB_TOKEN: 'writer',
  };
  return mock;
}

export function postsByOthers(count: number, body: string): Post[] {
  return Array.from({ length: count }, (_, id) => ({
    id,
    number: id,
    body,
    user: { login: 'someone', type: 'User' },
  }));
}
