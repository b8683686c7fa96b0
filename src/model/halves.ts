/** The two halves of a list, for a search by halving. Empty if the list has fewer than two items. */
export function halvesOf<Item>(items: readonly Item[]): Item[][] {
  const middle = Math.floor(items.length / 2);
  return middle === 0 ? [] : [items.slice(0, middle), items.slice(middle)];
}
