export const DEFECT_STATES = [
  'detected',
  'survived',
  'unclear',
  'invalid-experiment',
  'anchor-missing',
  'invalid-definition',
  'not-proven',
] as const;

export type DefectState = (typeof DEFECT_STATES)[number];

export type Freshness = 'current' | 'stale' | 'unknown';
