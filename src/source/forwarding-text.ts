import type { Program } from 'oxc-parser';
import { parse } from './parse.ts';

/** A module that exports all that `file` does, and imports it as `specifier`. Nothing if `file` is no script. */
export function forwardingText(file: string, text: string, specifier: string): string | undefined {
  const parsed = parse(file, text);
  if (parsed.kind !== 'parsed') return undefined;
  const from = JSON.stringify(specifier);
  const { body } = parsed.program;
  if (!body.some(({ type }) => /^(?:Import|Export)/.test(type)))
    return `module.exports = require(${from});\n`;
  return `export * from ${from};\n${body.some(exportsDefault) ? `export { default } from ${from};\n` : ''}`;
}

function exportsDefault(statement: Program['body'][number]): boolean {
  if (statement.type !== 'ExportNamedDeclaration') return statement.type === 'ExportDefaultDeclaration';
  return statement.specifiers.some(({ exported }) => 'name' in exported && exported.name === 'default');
}
