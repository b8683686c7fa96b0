// Why a runner's install gets the slow way, and the words for that.
import type { Warning } from './warning.ts';

/** Each run has a new process and transforms its modules anew, and every module is an input as a whole. */
export interface SlowWay {
  /** Such as `Vitest 2.1.9`. */
  install: string;
  cause:
    | { code: 'old-version'; needs: string }
    | { code: 'plug-and-play' }
    | { code: 'canary-disagreed'; misreading: string };
  /** The kinds of failure that Redproof cannot tell apart under this install, if there are any. */
  unread?: Unread;
}

/** `exceptions`: some failed assertion looks like a thrown error. `all`: something else looks like a failed assertion. */
export type Unread = 'exceptions' | 'all';

const UNREAD: Record<Unread, string> = {
  exceptions: ' A failure that is not clearly an assertion gives no verdict on a defect or a fix.',
  all: ' No failure counts as an assertion, so none proves a defect or a fix.',
};

export function slowWayWarning(workspace: string, { install, cause, unread }: SlowWay): Warning {
  const [why, remedy] = inWords(install, cause);
  return {
    kind: 'slow-way',
    reason: `Workspace ${workspace} runs the slow way, because ${why}. Each run has a fresh process, and an edit reruns every test file that loads the module.${unread ? UNREAD[unread] : ''}`,
    next: `For the fast way, ${remedy}.`,
  };
}

function inWords(install: string, cause: SlowWay['cause']): [why: string, remedy: string] {
  switch (cause.code) {
    case 'old-version':
      return [`${install} is too old for the fast way`, `use ${cause.needs}`];
    case 'plug-and-play':
      return [`Yarn's Plug'n'Play provides ${install}`, 'install with `nodeLinker: node-modules`'];
    default:
      return [
        `Redproof misreads ${install} in the fast way (${cause.misreading})`,
        'update Redproof or use another version of the runner',
      ];
  }
}
