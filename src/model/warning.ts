/** Something worth knowing that does not keep the tests in scope from passing. */
export interface Warning {
  kind:
    | 'damaged-store'
    | 'stale-build'
    | 'daemon'
    | 'not-collected'
    | 'not-followed'
    | 'skipped'
    | 'unknown-wrapper'
    | 'slow-way'
    | 'not-checked'
    | 'relative-since';
  reason: string;
  next: string;
}
