import { nameOf } from '../../source/nodes.ts';
import type { MutationOperator } from './operator.ts';
import { swaps, textOf } from './syntax.ts';

const DROPPED = new Set(['charAt', 'filter', 'reverse', 'slice', 'sort', 'substr', 'substring', 'trim']);
const OPPOSITES = swaps({
  startsWith: 'endsWith',
  endsWith: 'startsWith',
  every: 'some',
  some: 'every',
  min: 'max',
  max: 'min',
  toLowerCase: 'toUpperCase',
  toUpperCase: 'toLowerCase',
  toLocaleLowerCase: 'toLocaleUpperCase',
  toLocaleUpperCase: 'toLocaleLowerCase',
  trimStart: 'trimEnd',
  trimEnd: 'trimStart',
  setDate: 'setTime',
  setTime: 'setDate',
  setFullYear: 'setMonth',
  setMonth: 'setFullYear',
  setHours: 'setMinutes',
  setMinutes: 'setHours',
  setSeconds: 'setMilliseconds',
  setMilliseconds: 'setSeconds',
  setUTCDate: 'setTime',
  setUTCFullYear: 'setUTCMonth',
  setUTCMonth: 'setUTCFullYear',
  setUTCHours: 'setUTCMinutes',
  setUTCMinutes: 'setUTCHours',
  setUTCSeconds: 'setUTCMilliseconds',
  setUTCMilliseconds: 'setUTCSeconds',
});

/** A call of a standard method is dropped, or becomes a call of its opposite. */
export const method = {
  name: 'method',
  strykerName: 'MethodExpression',
  propose(node, { text }) {
    if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return [];
    const { object, property, computed } = node.callee;
    const name = computed ? undefined : nameOf(property);
    if (name === undefined || object.type === 'Super') return [];
    if (DROPPED.has(name)) return [textOf(object, text)];
    return (OPPOSITES.get(name) ?? []).map(
      (other) => text.slice(node.start, property.start) + other + text.slice(property.end, node.end),
    );
  },
} as const satisfies MutationOperator;
