/** Something worth knowing that leaves no hole in the answer. */
export interface Warning {
  kind: 'damaged-store' | 'stale-build' | 'daemon';
  reason: string;
  next: string;
}
