import { test } from 'vitest';
import { replay } from '../freshness/corpus.ts';
import { settled, startDaemon } from '../support/daemon.ts';
import { BROWSER } from './subject.ts';

// The daemon uses the same records as `run`, and its pages outlive the edits too.
test(`on ${BROWSER.title}, the daemon misses no failure and reruns nothing needlessly`, () =>
  replay(BROWSER, 19, async (project) => {
    await startDaemon(project);
    return () => settled(project);
  }));
