// The calls that Redproof makes to the process which holds a project's own TypeScript. Paths are absolute.

/** An error that the compiler reports in a file. Lines and columns count from 1. */
export interface CompilerError {
  path: string;
  line: number;
  column: number;
  code: number;
  message: string;
}

export type Texts = readonly (readonly [path: string, text: string])[];

/** The programs of `tsconfig` files. Each is read from the disk once, when it is first asked for. */
export interface Compiler {
  /** The files of a config's program, and the configs or folders that it refers to. */
  programOf(config: string): { files: string[]; references: string[] };
  /** The errors in some files of the program, while `texts` stand in for those on disk. */
  errorsIn(config: string, paths: readonly string[], texts: Texts): CompilerError[];
}
