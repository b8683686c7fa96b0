import { isTestSide } from '../model/test-side.ts';
import { sameAtRunTime } from '../source/erased.ts';
import { isScript } from '../source/parse.ts';
import { changesDependencies, changesLoading, isManifest } from './dependencies.ts';

export type Role =
  /** A test, helper, fixture or snapshot. It is laid over the base. */
  | 'test'
  /** Code, configuration or data. */
  | 'source'
  /** It decides what is installed. */
  | 'dependency'
  /** A build file or a text that tests may or may not depend on: it can be caught, and is never blind. */
  | 'tooling'
  | 'build'
  | 'docs'
  /** Only its types, comments or layout changed. */
  | 'types';

const PROSE = /\.(?:md|mdx|markdown|rst|adoc)$/i;
const DOCS =
  /(?:^|\/)(?:README|CHANGELOG|CHANGES|HISTORY|LICEN[CS]E|NOTICE|AUTHORS|CONTRIBUTING|CODE_OF_CONDUCT|SECURITY)(?:[._-][\w-]+)?(?:\.(?:md|markdown|rst|txt))?$|^\.changeset\//;
const DOCS_FOLDER = /^(?:(?!(?:src|lib|app)\/)[^/]+\/)*?(?:docs?|documentation)\//;
const BUILD =
  /(?:^|\/)(?:\.(?:github|circleci|husky|vscode|idea|devcontainer|ci)\/.+\.(?:ya?ml|json|md)|\.husky\/.+|\.(?:git|npm|docker|eslint|prettier)ignore|\.(?:gitattributes|editorconfig|nvmrc|node-version|tool-versions)|\.(?:eslint|prettier|oxlint|oxfmt|stylelint|release)rc[\w.]*|(?:eslint|prettier|stylelint|commitlint)\.config\.\w+|(?:biome|renovate|knip|jsr)\.json[c5]?|\.(?:gitlab-ci|travis)\.yml|codecov\.yml|CODEOWNERS|Dockerfile[\w.]*|Jenkinsfile|redproof(?:\.equivalent)?\.json|[^/]+\.defects\.json)$/;
const TOOLING =
  /(?:^|\/)(?:[jt]sconfig[\w.-]*\.json|(?:rollup|rolldown|webpack|tsup|tsdown|esbuild|build)\.config\.[\w.]+|(?:gulp|Grunt)file\.\w+|Makefile|turbo\.json|\.(?:npm|yarn)rc[\w.]*|[^/]+\.(?:bench|stories)\.\w+)$/;
const TYPE_DECLARATIONS = /\.d\.[cm]?ts$/;

/** The role that a changed file's name and text suggest. The runner and the file's importers may correct it. */
export function roleOf(file: string, oldText?: string, newText?: string): Role {
  if (isTestSide(file) && !isManifest(file)) return 'test';
  return isFixtureManifest(file) ? 'test' : productRoleOf(file, oldText, newText);
}

/** The role of a changed file that is known not to belong to the tests. */
export function productRoleOf(file: string, oldText?: string, newText?: string): Role {
  if (changesDependencies(file, oldText, newText)) return 'dependency';
  if (isManifest(file)) return changesLoading(file, oldText, newText) ? 'source' : 'tooling';
  if (isDocs(file)) return 'docs';
  if (BUILD.test(file)) return 'build';
  if (TYPE_DECLARATIONS.test(file)) return 'types';
  // Equal texts mean that the file's mode changed.
  const edited = oldText !== undefined && newText !== undefined && oldText !== newText;
  if (edited && sameAtRunTime(file, oldText, newText)) return 'types';
  return TOOLING.test(file) || PROSE.test(file) || DOCS_FOLDER.test(file) ? 'tooling' : 'source';
}

function isDocs(file: string): boolean {
  if (isScript(file)) return false;
  const data = /\.(?:json|ya?ml)$/.test(file);
  return DOCS.test(file) || (PROSE.test(file) && !file.includes('/')) || (DOCS_FOLDER.test(file) && !data);
}

/** A package that holds only tests, such as `e2e/package.json`, still has dependencies of its own. */
function isFixtureManifest(file: string): boolean {
  return isTestSide(file) && isTestSide(file.split('/').slice(0, -2).join('/').concat('/package.json'));
}
