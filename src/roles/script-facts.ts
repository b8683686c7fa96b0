// What the text of one script shows about its role.
import type { Node } from 'oxc-parser';
import { isTestLibrary, TEST_GLOBALS } from '../model/test-side.ts';
import { outlineOf } from '../source/declarations.ts';
import { isTypeOnly } from '../source/erased.ts';
import { isPropertyName, pathOf, scriptOf, stringOf, walk } from '../source/nodes.ts';

const GLOBAL_CALL = new RegExp(`(?<![\\w.$])(?:${TEST_GLOBALS.join('|')})(?:\\s*\\(|\\.\\w)`);
const QUOTED_NAME = /['"`]([\w@:/.-]+)['"`]/g;

interface Parsed {
  exports: boolean;
  usesTestLibrary: boolean;
  strings?: ReadonlySet<string>;
}

/** Parses the script only where a search of its text leaves the answer open. */
export class ScriptFacts {
  readonly #file: string;
  readonly #text: string;
  #parsed: Parsed | undefined;
  #namesTestLibrary: boolean | undefined;

  constructor(file: string, text = '') {
    this.#file = file;
    this.#text = text;
  }

  /** Whether the script exports a value. */
  get exports(): boolean {
    return this.#text.includes('export') && this.#parse().exports;
  }

  /** Whether the script imports a library for tests, or calls a runner's global such as `expect`. */
  get usesTestLibrary(): boolean {
    this.#namesTestLibrary ??=
      GLOBAL_CALL.test(this.#text) ||
      [...this.#text.matchAll(QUOTED_NAME)].some(([, name = '']) => isTestLibrary(name));
    return this.#namesTestLibrary && this.#parse().usesTestLibrary;
  }

  /**
   * The strings in the script's code, apart from those in types. Absent if the file is not a script that
   * parses.
   */
  get strings(): ReadonlySet<string> | undefined {
    return this.#parse().strings;
  }

  #parse(): Parsed {
    return (this.#parsed ??= parseFacts(this.#file, this.#text));
  }
}

function parseFacts(file: string, text: string): Parsed {
  const script = scriptOf(file, text);
  if (!script) return { exports: false, usesTestLibrary: false };
  const strings = new Set<string>();
  const imported: string[] = [];
  const globals = new TestGlobals();
  walk(script.program, (node, parent) => {
    if (isTypeOnly(node)) return false;
    const string = node.type === 'TemplateElement' ? node.value.cooked : stringOf(node);
    if (string) strings.add(string);
    if (string && parent && namesModule(parent)) imported.push(string);
    globals.visit(node, parent);
    return true;
  });
  return {
    exports: outlineOf(script).declarations.some(({ kind, typeOnly }) => kind === 'export' && !typeOnly),
    usesTestLibrary: imported.some(isTestLibrary) || globals.areCalled(),
    strings,
  };
}

function namesModule(node: Node): boolean {
  return node.type === 'CallExpression' ? pathOf(node.callee).join('.') === 'require' : 'source' in node;
}

/** Finds calls of a runner's globals. A name that is also used in another way may be the script's own variable. */
class TestGlobals {
  readonly #called = new Set<string>();
  readonly #usedOtherwise = new Set<string>();

  visit(node: Node, parent: Node | undefined): void {
    if (node.type !== 'Identifier' || !TEST_GLOBALS.includes(node.name) || isPropertyName(node, parent))
      return;
    const isCalled =
      (parent?.type === 'CallExpression' && parent.callee === node) ||
      (parent?.type === 'MemberExpression' && parent.object === node);
    (isCalled ? this.#called : this.#usedOtherwise).add(node.name);
  }

  areCalled(): boolean {
    return [...this.#called].some((name) => !this.#usedOtherwise.has(name));
  }
}
