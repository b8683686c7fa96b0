/**
 * The files of tsx, which reads scripts in the place of Node's loader and compiles them in another program.
 * A loader that is not known here counts as the test's own code: what it reads gets no variant and so no
 * verdict, and what it starts is guarded.
 */
export const TSX_FILES = /[\\/]node_modules[\\/]tsx[\\/]/;

/** Matches the files that only pass a loader's call on to its compiler. */
export const COMPILER_CALLS = /^node:|[\\/]node_modules[\\/]esbuild[\\/]/;
