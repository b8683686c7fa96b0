/** How often each of `keys` occurs among `values`. A key that never occurs counts 0. */
export function countEach<Key extends string>(
  keys: readonly Key[],
  values: readonly (Key | null)[],
): Record<Key, number> {
  const counts = keys.map((key) => [key, values.filter((value) => value === key).length]);
  return Object.fromEntries(counts) as Record<Key, number>;
}
