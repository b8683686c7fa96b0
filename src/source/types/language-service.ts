// Checks types with the language service of TypeScript 5 and 6.
import { normalize } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { memoized } from '../../model/memoized.ts';
import type { Compiler, CompilerError } from './protocol.ts';

interface Diagnostic {
  file?: { getLineAndCharacterOfPosition(offset: number): { line: number; character: number } };
  start?: number;
  code: number;
  category: number;
  messageText: unknown;
}

interface Service {
  getProgram(): { getSourceFiles(): { fileName: string }[] } | undefined;
  getSyntacticDiagnostics(path: string): Diagnostic[];
  getSemanticDiagnostics(path: string): Diagnostic[];
}

/** The part of the package's main export that is used here. */
export interface ServiceApi {
  sys: { readFile(path: string): string | undefined; useCaseSensitiveFileNames: boolean };
  DiagnosticCategory: { Error: number };
  /** From 5.3 on. This mode leaves out the comments that decide no error. */
  JSDocParsingMode?: { ParseForTypeErrors: number };
  ScriptSnapshot: { fromString(text: string): unknown };
  getParsedCommandLineOfConfigFile(
    path: string,
    overrides: object,
    host: object,
  ): { fileNames: string[]; options: object; projectReferences?: { path: string }[] } | undefined;
  getDefaultLibFilePath(options: object): string;
  createLanguageService(host: object): Service;
  flattenDiagnosticMessageText(text: unknown, newLine: string): string;
}

export function serviceCompiler(ts: ServiceApi): Compiler {
  let replaced = new Map<string, string>();
  let version = 0;
  const open = memoized((config: string) => {
    const {
      fileNames = [],
      options = {},
      projectReferences,
    } = ts.getParsedCommandLineOfConfigFile(
      config,
      { noEmit: true },
      {
        ...ts.sys,
        onUnRecoverableConfigFileDiagnostic: () => undefined,
      },
    ) ?? {};
    const service = ts.createLanguageService({
      ...ts.sys,
      useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
      jsDocParsingMode: ts.JSDocParsingMode?.ParseForTypeErrors,
      getCompilationSettings: () => options,
      getProjectReferences: () => projectReferences,
      getProjectVersion: () => String(version),
      getScriptFileNames: () => fileNames,
      getScriptVersion: (path: string) => (replaced.has(normalize(path)) ? String(version) : 'on disk'),
      getScriptSnapshot: (path: string) => {
        const text = replaced.get(normalize(path)) ?? ts.sys.readFile(path);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
      getDefaultLibFileName: () => ts.getDefaultLibFilePath(options),
    });
    return { service, references: (projectReferences ?? []).map(({ path }) => normalize(path)) };
  });
  const errorOf = (path: string, { file, start = 0, code, messageText }: Diagnostic): CompilerError => {
    const { line = 0, character = 0 } = file?.getLineAndCharacterOfPosition(start) ?? {};
    const message = ts.flattenDiagnosticMessageText(messageText, '\n');
    return { path, line: line + 1, column: character + 1, code, message };
  };

  return {
    programOf(config) {
      const { service, references } = open(config);
      const files = service.getProgram()?.getSourceFiles() ?? [];
      return { files: files.map(({ fileName }) => normalize(fileName)), references };
    },
    errorsIn(config, paths, texts) {
      const { service } = open(config);
      const next = new Map(texts);
      // A new version costs a new program.
      if (!isDeepStrictEqual(next, replaced)) version++;
      replaced = next;
      return paths.flatMap((path) =>
        [...service.getSyntacticDiagnostics(path), ...service.getSemanticDiagnostics(path)]
          .filter(({ category }) => category === ts.DiagnosticCategory.Error)
          .map((diagnostic) => errorOf(path, diagnostic)),
      );
    },
  };
}
