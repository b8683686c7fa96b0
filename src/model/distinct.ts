/** Each item once, at the place where it first comes. Items are plain data, and are the same if their JSON is. */
export function distinct<Item>(items: readonly Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
