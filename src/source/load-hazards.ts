// Finds syntax that Redproof's parser accepts and that may still stop a module from loading, wherever it stands.
import type { Node, Program } from 'oxc-parser';
import { isTypeOnly } from './erased.ts';
import { walk, type Script } from './nodes.ts';
import { languageOf, parser } from './parse.ts';

/** Node cannot strip the TypeScript among these, and only some engines and transforms take the rest. */
const NOT_EVERYWHERE =
  /^(?:TS(?:EnumDeclaration|ModuleDeclaration|ParameterProperty|ImportEqualsDeclaration|TypeAssertion)|AccessorProperty|JSXNamespacedName|JSXSpreadChild|V8IntrinsicExpression)$/;

/** One description for each kind of such syntax. An edit that changes the list concerns every loader of the module. */
export function loadHazardsOf(file: string, { text, program }: Script): string[] {
  const hazards = new Set(errorsAsModule(file, text, program));
  walk(program, (node, parent) => {
    const hazard = hazardOf(node, parent);
    if (hazard !== undefined) hazards.add(hazard);
  });
  return [...hazards].toSorted();
}

function hazardOf(node: Node, parent: Node | undefined): string | undefined {
  if (node.type === 'Literal') return 'regex' in node && !compiles(node.regex) ? String(node.raw) : undefined;
  if (NOT_EVERYWHERE.test(node.type))
    return `${node.type} ${isTypeOnly(node)} ${'const' in node && node.const}`;
  if (node.type === 'VariableDeclaration' && node.kind.endsWith('using')) return node.kind;
  if (node.type === 'PropertyDefinition' && node.declare) return 'declared field';
  // Node refuses `a + b as T * c`, whose meaning would change without the type.
  if (/^TS(?:As|Satisfies)Expression$/.test(node.type) && parent?.type === 'BinaryExpression')
    return `type in an operation ${parent.operator}`;
  return undefined;
}

/** The engine that will load the module is the judge, since each version of Node knows other patterns and flags. */
function compiles({ pattern, flags }: { pattern: string; flags: string }): boolean {
  try {
    return RegExp(pattern, flags) instanceof RegExp;
  } catch {
    return false;
  }
}

/** A file without `import` or `export` is parsed as a sloppy script, but a runner may load it as a module. */
function errorsAsModule(file: string, text: string, { sourceType }: Program): string[] {
  if (sourceType === 'module') return [];
  const lang = languageOf(file);
  const { errors } = parser().parseSync(file, text, { lang, showSemanticErrors: true, sourceType: 'module' });
  return errors.map(({ message }) => message);
}
