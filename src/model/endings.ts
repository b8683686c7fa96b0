// What the ending of a file's name says about its language.

export const SCRIPT_ENDING = /\.[cm]?[jt]sx?$/;

/** Whether a file is JavaScript or TypeScript. */
export function isScript(file: string): boolean {
  return SCRIPT_ENDING.test(file);
}

export function isTypeScript(file: string): boolean {
  return /\.[cm]?tsx?$/.test(file);
}

/** Whether a file only declares types, as `fee.d.ts` does. */
export function isTypeDeclarations(file: string): boolean {
  return /\.d\.[cm]?ts$/.test(file);
}
