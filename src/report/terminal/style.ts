// The colours of terminal output, and the rule for when to use them.
import { styleText } from 'node:util';

type Paint = (text: string) => string;

export interface Style {
  good: Paint;
  bad: Paint;
  warn: Paint;
  dim: Paint;
  strong: Paint;
}

const same: Paint = (text) => text;

export const PLAIN: Style = { good: same, bad: same, warn: same, dim: same, strong: same };

/** `styleFor` has looked at the stream already, which need not be the standard output that Node would check. */
function paint(format: Parameters<typeof styleText>[0]): Paint {
  return (text) => styleText(format, text, { validateStream: false });
}

const COLOURED: Style = {
  good: paint('green'),
  bad: paint('red'),
  warn: paint('yellow'),
  dim: paint('dim'),
  strong: paint('bold'),
};

/** Colour for a terminal, or where `FORCE_COLOR` asks for it. `NO_COLOR` outranks both. */
export function styleFor(stream: { isTTY?: boolean }, env: NodeJS.ProcessEnv = process.env): Style {
  if (env.NO_COLOR) return PLAIN;
  if (env.FORCE_COLOR) return ['0', 'false'].includes(env.FORCE_COLOR) ? PLAIN : COLOURED;
  return stream.isTTY && env.TERM !== 'dumb' ? COLOURED : PLAIN;
}
