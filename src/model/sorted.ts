/** How many items of an ascending list are less than a bound, found by binary search. */
export function countBelow<Item extends number | string>(ascending: readonly Item[], bound: Item): number {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if ((ascending[middle] ?? bound) < bound) low = middle + 1;
    else high = middle;
  }
  return low;
}
