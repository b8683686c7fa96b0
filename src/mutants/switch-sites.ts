// Finds the piece of code around a mutant that a switch or a probe can wrap without changing its meaning.
import type { Node } from 'oxc-parser';
import { boundNames, childrenOf, isFunction, unwrapped, walk } from '../source/nodes.ts';
import { entryOf, startOf } from '../source/sites.ts';
import type { SwitchSite, Proposal } from './mutant.ts';
import type { NodeInContext } from './operators/operator.ts';
import { ownerOf } from './operators/syntax.ts';

export const STATEMENT_LIST = /^(?:Program|BlockStatement|StaticBlock|TSModuleBlock|SwitchCase)$/;
/** Beside a function, these hold the names that `var` declares. */
const OTHER_SCOPE_OF_VAR = /^(?:StaticBlock|TSModuleBlock)$/;
const PURE_UNARY = /^(?:!|-|\+|~|void)$/;

/** Where a switch for a proposal goes. */
export function switchSiteOf(nodeInContext: NodeInContext, { start, end }: Proposal): SwitchSite {
  const { node, ancestors, text } = nodeInContext;
  const parent = ancestors.at(-1);
  if (node.type === 'Decorator') {
    // A decorator runs when its class is defined, so the probe stands before the statement that does that.
    const statement = ancestors.findLast((_, at) => STATEMENT_LIST.test(ancestors[at - 1]?.type ?? ''));
    return { form: 'block', start: startOf(statement ?? node), end, switchable: false };
  }
  if (node.type === 'SwitchCase')
    return { form: 'statement', start, end, switchable: !declares(node.consequent) };
  if (node.type === 'ExpressionStatement') return { form: 'statement', start, end, switchable: true };
  if (node.type === 'BlockStatement') {
    const inner = { start: entryOf(node, text).start, end: end - 1 };
    if (!parent || !isFunction(parent))
      return { form: 'block', ...inner, switchable: !declaresForOtherCode(node, ancestors) };
    // A constructor's parameter properties and fields are set at, or after, its call of `super`.
    const holder = ancestors.at(-2);
    return {
      form: 'function-body',
      ...inner,
      switchable: holder?.type !== 'MethodDefinition' || holder.kind !== 'constructor',
    };
  }

  const path = [...ancestors, node];
  while (path.length > 1 && isPartOf(path.at(-1) as Node, path.at(-2) as Node)) path.pop();
  const lifted = { node: path.at(-1) as Node, ancestors: path.slice(0, -1), text };
  const { owner, child } = ownerOf(lifted);
  return {
    form: 'expression',
    start: lifted.node.start,
    end: lifted.node.end,
    startsStatement: leadsStatement(lifted),
    needsJsxBraces: owner?.type === 'JSXAttribute',
    isCondition: !!owner && 'test' in owner && owner.test === child && owner.type !== 'SwitchCase',
    operands: /^(?:Binary|Logical|Unary)Expression$|^Identifier$/.test(lifted.node.type)
      ? operandsOf(lifted.node)
      : undefined,
    switchable: true,
  };
}

export function leadsStatement({ node, ancestors }: NodeInContext): boolean {
  const at = ancestors.findLastIndex(({ type }) => type === 'ExpressionStatement');
  return ancestors[at]?.start === node.start && STATEMENT_LIST.test(ancestors[at - 1]?.type ?? '');
}

/** Whether brackets around the child would change what its parent does with it. */
function isPartOf(child: Node, parent: Node): boolean {
  const isReference = /^(?:Member|Chain)Expression$/.test(unwrapped(child).type);
  switch (parent.type) {
    case 'ChainExpression':
      return true;
    case 'MemberExpression':
      return parent.object === child && isChained(child);
    case 'CallExpression':
      return parent.callee === child && (isReference || isChained(child));
    case 'TaggedTemplateExpression':
      return parent.tag === child && isReference;
    case 'UnaryExpression':
      return (
        (parent.operator === 'delete' && isReference) ||
        (parent.operator === 'typeof' && child.type === 'Identifier')
      );
    case 'NewExpression':
      return parent.callee === child;
    default:
      return (
        unwrapped(parent) !== parent && (isReference || isChained(child)) && parent.type !== 'TSTypeAssertion'
      );
  }
}

function isChained(node: Node): boolean {
  if (node.type === 'TSNonNullExpression') return isChained(node.expression);
  if (node.type === 'MemberExpression') return node.optional || isChained(node.object);
  return node.type === 'CallExpression' && (node.optional || isChained(node.callee));
}

function operandsOf(expression: Node): string[] | undefined {
  const node = unwrapped(expression);
  if (node.type === 'Identifier') return [node.name];
  if (node.type === 'Literal') return 'regex' in node ? undefined : [];
  const isPure =
    node.type === 'LogicalExpression' ||
    (node.type === 'BinaryExpression' && node.operator !== 'in' && node.operator !== 'instanceof') ||
    (node.type === 'UnaryExpression' && (PURE_UNARY.test(node.operator) || node.operator === 'typeof'));
  const parts = isPure ? childrenOf(node).map(operandsOf) : [undefined];
  return parts.every((part) => part !== undefined) ? [...new Set(parts.flat())] : undefined;
}

/** Whether a `case` declares something. Other cases share that scope, so a switch's block would hide it. */
function declares(statements: readonly Node[]): boolean {
  return statements.some(
    (statement) => statement.type.endsWith('Declaration') || hoistedIn(statement).length > 0,
  );
}

/** Whether code outside a block may use a name that only the block declares. A switch keeps that name, and the mutant does not. */
function declaresForOtherCode(block: Node, ancestors: readonly Node[]): boolean {
  const hoisted = hoistedIn(block);
  if (hoisted.length === 0) return false;
  const scope = ancestors.findLast((node) => isFunction(node) || OTHER_SCOPE_OF_VAR.test(node.type));
  // At the top of a script, a `var` is a global.
  if (!scope || !isFunction(scope) || hoisted.some(({ type }) => type === 'FunctionDeclaration')) return true;
  const usedOutside = new Set<string>();
  let mayUseAnyName = false;
  walk(scope, (node) => {
    if (node.type === 'Identifier') usedOutside.add(node.name);
    // JSX becomes a call of a function whose name only the compiler knows.
    mayUseAnyName ||= node.type.startsWith('JSX') || usedOutside.has('eval');
    return node !== block;
  });
  const declaredOutside = childrenOf(scope)
    .flatMap((part) => hoistedIn(part, block))
    .flatMap(namesOfVar);
  const isNeeded = (name: string): boolean => usedOutside.has(name) && !declaredOutside.includes(name);
  return mayUseAnyName || hoisted.flatMap(namesOfVar).some(isNeeded);
}

/** The declarations under a node, but not under `except`, whose names may be seen outside their block. */
function hoistedIn(root: Node, except?: Node): Node[] {
  const found: Node[] = [];
  walk(root, (node) => {
    if (node.type === 'FunctionDeclaration' || (node.type === 'VariableDeclaration' && node.kind === 'var'))
      found.push(node);
    return node !== except && !isFunction(node) && !OTHER_SCOPE_OF_VAR.test(node.type);
  });
  return found;
}

function namesOfVar(node: Node): string[] {
  return node.type === 'VariableDeclaration' ? node.declarations.flatMap(({ id }) => boundNames(id)) : [];
}
