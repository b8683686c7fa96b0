// Keeps deeply nested code away from the parser, whose stack overflow would end the process.
import { createRequire } from 'node:module';
import { runOwnProcess } from '../process/own-start.ts';

const MAX_DEPTH = 1_000;
/**
 * Tokens that can add a level of nesting without brackets. The parser's stack lasts for several
 * thousand levels.
 */
const CHAINING = /[-+*/%|&^?.<=!~]{1,2}|\b(?:if|for|while|do|new|await|yield|void|typeof)\b|[)\]`][([`]/g;
const SURELY_FEW_LEVELS = 2_500;

const DEPTH_CHECK_SCRIPT = `
const [parser, file] = process.argv.slice(1);
const { program } = require(parser).parseSync(file, require('node:fs').readFileSync(0, 'utf8'), {
  lang: /js$/.test(file) ? 'jsx' : undefined,
  showSemanticErrors: true,
});
const fits = (value, room) => !value || typeof value !== 'object' ||
  (room > 0 && Object.values(value).every((inner) => fits(inner, room - Number(!Array.isArray(value)))));
process.exitCode = fits(program, ${MAX_DEPTH}) ? 0 : 1;`;

/**
 * For each file, whether the last long text that was tried was shallow. A small edit adds few
 * levels, so the answer is reused.
 */
const tried = new Map<string, { length: number; shallow: boolean }>();

/**
 * Whether a text is safe to parse in this process. The parser is native code, and overflowing its
 * stack would end the process, so a text with enough tokens for that is tried in another first.
 */
export function isShallow(file: string, text: string): boolean {
  if (text.length < MAX_DEPTH) return true;
  if (bracketDepth(text) < MAX_DEPTH && (text.match(CHAINING)?.length ?? 0) < SURELY_FEW_LEVELS) return true;
  const known = tried.get(file);
  if (known && Math.abs(known.length - text.length) < MAX_DEPTH) return known.shallow;
  const parser = createRequire(import.meta.url).resolve('oxc-parser');
  const shallow =
    runOwnProcess(process.execPath, ['-e', DEPTH_CHECK_SCRIPT, '--', parser, file], { input: text })
      .status === 0;
  tried.set(file, { length: text.length, shallow });
  return shallow;
}

function bracketDepth(text: string): number {
  let [depth, deepest] = [0, 0];
  for (const [bracket] of text.matchAll(/[()[\]{}]/g)) {
    depth = Math.max(0, depth + ('([{'.includes(bracket) ? 1 : -1));
    deepest = Math.max(deepest, depth);
  }
  return deepest;
}
