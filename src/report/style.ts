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

function paint(on: number, off: number): Paint {
  return (text) => `\u001B[${on}m${text}\u001B[${off}m`;
}

const COLOURED: Style = {
  good: paint(32, 39),
  bad: paint(31, 39),
  warn: paint(33, 39),
  dim: paint(2, 22),
  strong: paint(1, 22),
};

/** Colour for a terminal, or where `FORCE_COLOR` asks for it. `NO_COLOR` outranks both. */
export function styleFor(stream: { isTTY?: boolean }, env: NodeJS.ProcessEnv = process.env): Style {
  if (env.NO_COLOR) return PLAIN;
  if (env.FORCE_COLOR) return ['0', 'false'].includes(env.FORCE_COLOR) ? PLAIN : COLOURED;
  return stream.isTTY && env.TERM !== 'dumb' ? COLOURED : PLAIN;
}
