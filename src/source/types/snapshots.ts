// Checks types with the API of TypeScript 7, which talks to its native compiler.
import { normalize } from 'node:path';
import type * as Native from 'typescript/sync';
import { memoized } from '../../model/memoized.ts';
import type { Compiler, CompilerError, Texts } from './protocol.ts';

export function snapshotCompiler({ API, DiagnosticCategory }: typeof Native): Compiler {
  const api = new API({ cwd: process.cwd() });
  const open = memoized((config: string): Native.Snapshot => api.createSnapshot({ openProjects: [config] }));
  const withTexts = (
    base: Native.Snapshot,
    [first, ...rest]: Texts,
    use: (last: Native.Snapshot) => void,
  ): void =>
    first ? api.runWithTemporaryFileUpdate(base, ...first, (next) => withTexts(next, rest, use)) : use(base);

  return {
    programOf(config) {
      const program = open(config).getConfiguredProject(config)?.program;
      return {
        files: (program?.getSourceFileNames() ?? []).map((path) => normalize(path)),
        references: (program?.getProjectReferences() ?? []).map(({ path }) => normalize(path)),
      };
    },
    errorsIn(config, paths, texts) {
      let found: Native.Diagnostic[] = [];
      withTexts(open(config), texts, (snapshot) => {
        const program = snapshot.getConfiguredProject(config)?.program;
        if (!program) throw new Error(`TypeScript did not open ${config}.`);
        found = [...program.getSyntacticDiagnostics(paths), ...program.getSemanticDiagnostics(paths)];
      });
      return found.filter(({ category }) => category === (DiagnosticCategory.Error as number)).map(errorOf);
    },
  };
}

function errorOf(diagnostic: Native.Diagnostic): CompilerError {
  const { fileName = '', startPosition: { line = 0, character = 0 } = {}, code } = diagnostic;
  return {
    path: normalize(fileName),
    line: line + 1,
    column: character + 1,
    code,
    message: textOf(diagnostic),
  };
}

/** Indents each cause below its error, as the command does. */
function textOf({ text, messageChain = [] }: Native.Diagnostic): string {
  return [text, ...messageChain.map(textOf)].join('\n').replaceAll('\n', '\n  ');
}
