// The entry point of the daemon's process. Its one argument, the root, is only there for `ps` to show.
import type { ChangesAnswer } from '../commands/changes.ts';
import { serve } from '../commands/shared/daemon-handlers.ts';
import type { SummaryAnswer } from '../commands/status.ts';
import type { WaitAnswer } from '../commands/wait.ts';
import { Daemon } from '../daemon/daemon.ts';
import { becomeDaemon } from '../daemon/launch.ts';
import type { Handler } from '../daemon/socket/server.ts';
import { changesText } from '../report/terminal/daemon.ts';
import { resultsText } from '../report/terminal/results.ts';
import { styleFor } from '../report/terminal/style.ts';
import type { Printed, PrintRequest } from './quick-answer.ts';

await becomeDaemon((options) => {
  const daemon = new Daemon(options);
  const handle: Handler = async (request, params, caller) => {
    if (request !== 'print') return serve(daemon, request, params, caller);
    const { command, json, colour, ...rest } = params as PrintRequest;
    const document = (await serve(daemon, command, rest, caller)) as
      | SummaryAnswer
      | WaitAnswer
      | ChangesAnswer;
    const style = styleFor({ isTTY: colour }, {});
    const text = json
      ? JSON.stringify(document, null, 2)
      : document.command === 'changes'
        ? changesText(document, style)
        : resultsText(document, style);
    return { text: `${text}\n`, gates: document.command === 'wait' && document.gates } satisfies Printed;
  };
  return { daemon, handle };
});
