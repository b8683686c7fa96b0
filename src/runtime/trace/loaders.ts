/**
 * The files of tsx, which reads scripts in the place of Node's loader and compiles them in another program.
 * A loader that is not known here counts as the test's own code: what it reads gets no variant and so no
 * verdict, and what it starts is guarded.
 */
export const TSX_FILES = /[\\/]node_modules[\\/]tsx[\\/]/;

/** The packages that transform a project's modules for a runner that does not. */
export const TOOLCHAIN = /[\\/]node_modules[\\/](?:tsx|esbuild)[\\/]/;

const COMPILER = /[\\/]node_modules[\\/]esbuild[\\/]/;

/** Whether a loader makes the call under way, itself or through its compiler. `callers` begin with the innermost. */
export function isLoadersCall(callers: readonly string[], loaderFiles: RegExp): boolean {
  // Further out, a loader is also on the stack of every module that it evaluates.
  return loaderFiles.test(callers.find((file) => !file.startsWith('node:') && !COMPILER.test(file)) ?? '');
}

/** Whether a loader is starting its compiler. Its own command also starts Node, which is a child like any other. */
export function startsCompiler(callers: readonly string[], loaderFiles: RegExp): boolean {
  return isLoadersCall(callers, loaderFiles) && callers.some((file) => COMPILER.test(file));
}
