// Sends a long text over a channel once. Later calls name it by a number, as each mutant's call repeats the source.

const LEAST_CHARACTERS = 2_000;
/** The sender and the receiver both keep this many texts. */
const SLOTS = 32;
/** How deep in a call a variant's text lies. */
const DEPTH = 5;

/** Stands for a long text in a message. It has the text the first time. */
interface Reference {
  redproofText: number;
  text?: string;
}

// Taken before any test can replace them.
const { isArray } = Array;
const { getPrototypeOf, keys, prototype } = Object;

/** Gives a function that replaces the long texts in a message. It must see the messages in the order of sending. */
export function textPacker(): (message: unknown) => unknown {
  const texts: string[] = [];
  let next = 0;
  const pack = (value: unknown, depth: number): unknown => {
    if (typeof value !== 'string' || value.length < LEAST_CHARACTERS) return mapMembers(value, depth, pack);
    const known = texts.indexOf(value);
    if (known !== -1) return { redproofText: known } satisfies Reference;
    const slot = next++ % SLOTS;
    texts[slot] = value;
    return { redproofText: slot, text: value } satisfies Reference;
  };
  return (message) => pack(message, 0);
}

export function textUnpacker(): (message: unknown) => unknown {
  const texts: (string | undefined)[] = [];
  const unpack = (value: unknown, depth: number): unknown => {
    if (typeof value !== 'object' || !value || !('redproofText' in value))
      return mapMembers(value, depth, unpack);
    const { redproofText: slot, text } = value as Reference;
    return (texts[slot] = text ?? texts[slot]);
  };
  return (message) => unpack(message, 0);
}

function mapMembers(
  value: unknown,
  depth: number,
  map: (member: unknown, depth: number) => unknown,
): unknown {
  if (depth === DEPTH) return value;
  if (isArray(value)) return value.map((member) => map(member, depth + 1));
  if (typeof value !== 'object' || !value || getPrototypeOf(value) !== prototype) return value;
  const mapped: Record<string, unknown> = {};
  for (const key of keys(value)) mapped[key] = map((value as Record<string, unknown>)[key], depth + 1);
  return mapped;
}
