import type { Refused } from '../commands/answer.ts';
import { annotations } from './annotations.ts';
import { csv } from './csv.ts';
import { junit, markupText } from './junit.ts';
import { blocks, prose } from './markdown.ts';

const TITLE = 'Redproof could not answer';

/** A refusal in each further format, so that no reader takes it for a clean result. */
export const REFUSALS = {
  markdown: ({ reason, next }: Refused): string => blocks([`**${TITLE}.** ${prose(reason)}`, prose(next)]),
  html: ({ reason, next }: Refused): string =>
    `<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>${TITLE}</title>\n<h1>${TITLE}</h1>\n<p>${markupText(reason)}</p>\n<p>${markupText(next)}</p></html>`,
  csv: ({ code, reason, next }: Refused): string =>
    csv(['refusal', 'reason', 'next'], [[code, reason, next]]),
  junit: ({ command, code, reason, next }: Refused): string =>
    junit('redproof', [
      {
        suite: 'redproof',
        name: command ?? 'redproof',
        outcome: { kind: 'error', type: code, message: reason, details: `${reason}\n${next}` },
      },
    ]),
  'mutation-report': (refused: Refused): string => JSON.stringify(refused, null, 2),
  github: ({ reason, next }: Refused): string =>
    annotations([{ level: 'error', title: TITLE, message: `${reason}\n${next}` }]),
};
