// Reads the shell line of a package script into its commands and their words. Executes nothing.
import { parse, type Assignment, type Statement, type Word, type WordPart } from 'unbash';

type Variables = Record<string, string | undefined>;

/** The words of a command, without its redirections. `expand` puts the values of variables into them. */
export type ParsedCommand = (Word | Assignment | string)[];

/** The commands of a line, in order. A line that no shell would accept has none. */
export function parseCommands(line: string): ParsedCommand[] {
  const { commands, errors = [] } = parse(line);
  return errors.length > 0 ? [] : commands.flatMap((statement) => commandsIn(statement, line));
}

/** The commands of a line, with their variables as written. None if a `<(command)` could hide one. */
export function simpleCommands(line: string): string[][] {
  if (/[<>]\(/.test(line)) return [];
  return parseCommands(line).map((command) =>
    command.map((word) => (typeof word === 'string' ? word : word.type === 'Word' ? word.value : word.text)),
  );
}

/** Replaces `$NAME` and `${NAME:-default}` in a command's words, and drops a word that comes to nothing. */
export function expand(command: ParsedCommand, variables: Variables): string[] {
  return command.flatMap((word) => {
    if (typeof word === 'string') return word;
    if (word.type === 'Assignment')
      return word.value.type === 'Word' ? `${word.name}=${valueOf(word.value, variables)}` : word.text;
    const value = valueOf(word, variables);
    return value === '' && word.value !== '' ? [] : value;
  });
}

function commandsIn(node: Statement | Statement['command'], line: string): ParsedCommand[] {
  switch (node.type) {
    case 'Statement':
    case 'Redirected':
      return commandsIn(node.command, line);
    case 'AndOr':
    case 'Pipeline':
      return node.commands.flatMap((inner) => commandsIn(inner, line));
    case 'Subshell':
    case 'BraceGroup':
      return node.body.commands.flatMap((inner) => commandsIn(inner, line));
    case 'Command': {
      const assignments = node.prefix.filter((part) => part.type === 'Assignment');
      const words = [...assignments, ...(node.name ? [node.name] : []), ...node.args];
      return words.length > 0 ? [words] : [];
    }
    default:
      // Only running a loop or a condition shows what it starts, so it stays one command, named by its keyword.
      return [line.slice(node.pos, node.end).split(/\s+/)];
  }
}

function valueOf({ parts, value }: Word, variables: Variables): string {
  return parts ? valueOfParts(parts, variables) : value;
}

function valueOfParts(parts: readonly WordPart[], variables: Variables): string {
  return parts.map((part) => valueOfPart(part, variables)).join('');
}

/** A part that needs a shell, such as `$(command)`, stays as it is written. */
function valueOfPart(part: WordPart, variables: Variables): string {
  if (part.type === 'SimpleExpansion') return variables[part.text.slice(1)] ?? '';
  if (part.type === 'ParameterExpansion' && !part.prefix && !part.index) {
    const { parameter, operation } = part;
    const value = variables[parameter];
    if (!operation) return value ?? '';
    if (operation.type !== 'Default') return part.text;
    const isSet = operation.operator.startsWith(':') ? Boolean(value) : value !== undefined;
    if (operation.operator.endsWith('+')) return isSet ? valueOf(operation.operand, variables) : '';
    return isSet || operation.operator.endsWith('?') ? (value ?? '') : valueOf(operation.operand, variables);
  }
  if ('value' in part) return part.value;
  return part.type === 'DoubleQuoted' ? valueOfParts(part.parts, variables) : part.text;
}
