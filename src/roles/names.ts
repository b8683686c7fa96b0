// What a path alone suggests about a file. `file-roles.ts` falls back on this where it has no evidence.
import { posix } from 'node:path';
import { isScript, isTypeDeclarations } from '../model/endings.ts';
import { isTestSide } from '../model/test-side.ts';
import type { Role } from './role.ts';

const SOURCE_FOLDER = /(?:^|\/)(?:src|lib|app)\//;
const PROSE = /\.(?:md|mdx|markdown|rst|adoc)$/i;
const DOCS =
  /(?:^|\/)(?:README|CHANGELOG|CHANGES|HISTORY|LICEN[CS]E|NOTICE|AUTHORS|CONTRIBUTING|CODE_OF_CONDUCT|SECURITY)(?:[._-][\w-]+)?(?:\.(?:md|markdown|rst|txt))?$|^\.changeset\//;
const DOCS_FOLDER = /(?:^|\/)(?:docs?|documentation)\//;
const BUILD =
  /(?:^|\/)(?:\.(?:github|circleci|husky|vscode|idea|devcontainer|ci)\/.+\.(?:ya?ml|json|md)|\.husky\/.+|\.(?:git|npm|docker|eslint|prettier)ignore|\.(?:gitattributes|editorconfig|nvmrc|node-version|tool-versions)|\.(?:eslint|prettier|oxlint|oxfmt|stylelint|release)rc[\w.]*|(?:eslint|prettier|stylelint|commitlint)\.config\.\w+|(?:biome|renovate|knip|jsr)\.json[c5]?|\.(?:gitlab-ci|travis)\.yml|codecov\.yml|CODEOWNERS|Dockerfile[\w.]*|Jenkinsfile|redproof(?:\.equivalent)?\.json|[^/]+\.defects\.json)$/;
const TOOLING =
  /(?:^|\/)(?:[jt]sconfig[\w.-]*\.json|(?:rollup|rolldown|webpack|tsup|tsdown|esbuild|build)\.config\.[\w.]+|(?:gulp|Grunt)file\.\w+|Makefile|turbo\.json|\.(?:npm|yarn)rc[\w.]*|[^/]+\.(?:bench|stories)\.\w+)$/;
const CONFIG = /(?:^|\/)\.[^/]|\.(?:config|conf|workspace|bench|stories|setup)(?:\.\w+)*\.[cm]?[jt]sx?$/;
const AUXILIARY_FOLDER =
  /(?:^|\/)(?:examples?|bench(?:marks?)?|scripts|playgrounds?|vendor|dist|build|coverage)\//;
const HELPER_WORD =
  /(?:^|[/._-])(?:tests?|testing|testkit|helpers?|support|factor(?:y|ies)|builders?|fakes?|stubs?|mocks?|fixtures?|harness|matchers?|assertions?)(?=[/._-])/;

export function roleByName(file: string): Role {
  if (isTestSide(file)) return 'test';
  if (isDocs(file)) return 'docs';
  if (BUILD.test(file)) return 'build';
  if (isTypeDeclarations(file)) return 'types';
  if (TOOLING.test(file) || PROSE.test(file) || DOCS_FOLDER.test(foldersAboveSource(file))) return 'tooling';
  return CONFIG.test(file) || AUXILIARY_FOLDER.test(foldersAboveSource(file)) ? 'auxiliary' : 'source';
}

/** Whether only a folder around it, such as `scripts/` or `docs/`, says that a file is not source. */
export function isSetApartByFolder(file: string): boolean {
  return !isTestSide(file) && roleByName(file) !== 'source' && roleByName(posix.basename(file)) === 'source';
}

export function isInSourceFolder(file: string): boolean {
  return SOURCE_FOLDER.test(file);
}

/** Whether a path has a word that test helpers often have. Products have such words too. */
export function hasHelperWord(file: string): boolean {
  return HELPER_WORD.test(file.replaceAll(/(?<=[a-z])[A-Z]/g, '-$&').toLowerCase());
}

/** Whether a test file is named after a file, as `fee.test.js` is after `fee.js` and `fee/index.js`. */
export function isNamedAfter(test: string, file: string): boolean {
  const subject = stemOf(test).replace(/[._-](?:test|spec)$|^test[_-]/, '');
  const names = [stemOf(file), ...(stemOf(file) === 'index' ? [posix.basename(posix.dirname(file))] : [])];
  const letters = (name: string): string => name.toLowerCase().replaceAll(/[._-]/g, '');
  return names.some((name) => [subject, subject.split('.')[0] ?? ''].map(letters).includes(letters(name)));
}

/** The last part of a path or an import, without the ending that an import may leave out. */
export function stemOf(path: string): string {
  return posix.basename(path).replace(/\.(?:[cm]?[jt]sx?|json)$/, '');
}

function isDocs(file: string): boolean {
  if (isScript(file)) return false;
  const isData = /\.(?:json|ya?ml)$/.test(file);
  const inDocsFolder = DOCS_FOLDER.test(foldersAboveSource(file));
  return DOCS.test(file) || (PROSE.test(file) && !file.includes('/')) || (inDocsFolder && !isData);
}

/** Inside a source folder, a folder called `docs` or `build` is a part of the product. */
function foldersAboveSource(file: string): string {
  const at = file.search(SOURCE_FOLDER);
  return at === -1 ? file : `${file.slice(0, at)}/`;
}
