// The only commands that use the network.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { orRefusal, Refusal } from '../model/refusal.ts';
import { digestOf } from '../project/digests.ts';
import { GitHub } from '../project/git/github.ts';
import { answer, type Answer } from './shared/answer.ts';

export interface CommentOptions {
  /**
   * The Markdown to post. An empty body creates no comment, and replaces an existing one with a
   * short note.
   */
  body: string;
  /** By default, the pull request of the workflow's event. */
  pullRequest?: number;
  /** Each key has a comment of its own, as each job of a matrix needs. */
  key?: string;
  signal?: AbortSignal;
}

export type CommentAnswer = Answer<
  'comment',
  { outcome: 'created' | 'updated' | 'unchanged' | 'nothing-to-say' | 'read-only' }
>;

export interface GapIssue {
  sha: string;
  title: string;
  body: string;
}

export type FiledIssue = GapIssue & {
  number: number;
  /** False if it had been filed before. */ filed: boolean;
};

interface Posted {
  id: number;
  number: number;
  body: string | null;
  user: { login: string; type: string } | null;
}

export const MAX_BODY_LENGTH = 65_536;
/** The pause that GitHub asks for between two writes. */
const WRITE_GAP_MS = 1_000;

/** Keeps one comment of a pull request up to date. A token that may not write is no failure. */
export async function comment({ body, pullRequest, key, signal }: CommentOptions): Promise<CommentAnswer> {
  const mark = `<!-- redproof ${key ? `${digestOf(key)} ` : ''}-->`;
  const github = new GitHub(process.env, signal);
  const number = pullRequest ?? pullRequestOfEvent();
  const marked = (await github.list<Posted>(`issues/${number}/comments`)).filter((posted) =>
    posted.body?.startsWith(mark),
  );
  // Check the author too, because anyone can put the mark in a comment.
  const login = marked.length > 0 ? await github.login() : undefined;
  const own = marked.find(({ user }) => (login === undefined ? user?.type === 'Bot' : user?.login === login));
  if (!own && body.trim() === '') return answer('comment', { outcome: 'nothing-to-say' });

  const text = clippedToLimit(`${mark}\n${body.trim() || 'Redproof has nothing to say of the latest push.'}`);
  if (own?.body === text) return answer('comment', { outcome: 'unchanged' });
  const written = await orRefusal(
    own
      ? github.write('PATCH', `issues/comments/${own.id}`, { body: text })
      : github.write('POST', `issues/${number}/comments`, { body: text }),
  );
  if (!(written instanceof Refusal)) return answer('comment', { outcome: own ? 'updated' : 'created' });
  if (written.code !== 'github-read-only') throw written;
  return answer('comment', { outcome: 'read-only' });
}

/** Files each issue whose commit has none yet, open or closed. */
export async function fileIssues(
  issues: readonly GapIssue[],
  github: GitHub,
  signal?: AbortSignal,
): Promise<FiledIssue[]> {
  const earlier = issues.length > 0 ? await github.list<Posted>('issues?state=all') : [];
  const results: FiledIssue[] = [];
  for (const issue of issues) {
    const mark = `<!-- redproof gap ${issue.sha} -->`;
    const known = earlier.find(({ body }) => body?.startsWith(mark));
    if (!known && results.some(({ filed }) => filed)) await sleep(WRITE_GAP_MS, undefined, { signal });
    const { number } =
      known ??
      (await github.write<Posted>('POST', 'issues', {
        title: issue.title,
        body: clippedToLimit(`${mark}\n${issue.body}`),
      }));
    results.push({ ...issue, number, filed: !known });
  }
  return results;
}

function clippedToLimit(text: string): string {
  const note = '\n\n_The rest was left out._';
  return text.length <= MAX_BODY_LENGTH
    ? text
    : text.slice(0, text.lastIndexOf('\n', MAX_BODY_LENGTH - note.length)) + note;
}

function pullRequestOfEvent(): number {
  try {
    const event = JSON.parse(readFileSync(process.env['GITHUB_EVENT_PATH'] ?? '', 'utf8')) as {
      pull_request: { number: unknown };
    };
    if (typeof event.pull_request.number === 'number') return event.pull_request.number;
  } catch {
    // There is no event, or it is of another kind.
  }
  throw new Refusal(
    'no-pull-request',
    'No pull request is known to comment on.',
    'Run it for a pull_request event, or give --pull-request.',
  );
}
