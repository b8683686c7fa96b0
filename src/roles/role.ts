// What a file can be to a project, and how that can be known.

export type Role =
  /** The product's own code, configuration or data. */
  | 'source'
  /** A test, set-up file, helper, fixture or snapshot. */
  | 'test'
  /** Code beside the product that tests may run: a tool's config, a script, an example, a build output. */
  | 'auxiliary'
  /** A build file or a text that tests may or may not depend on. */
  | 'tooling'
  /** A file for CI, linters or editors, which no test depends on. */
  | 'build'
  | 'docs'
  | 'types';

export type Basis =
  | 'entry-point'
  | 'imported-by-product'
  | 'collected'
  | 'set-up'
  | 'uses-test-library'
  | 'imported-only-by-tests'
  /** A test that is named after the file imports it. */
  | 'has-own-test'
  /** There is no better evidence. */
  | 'name';

export interface FileRole {
  role: Role;
  basis: Basis;
  /** The file may be source although it counts as test code, or the reverse. */
  inDoubt: boolean;
}
