export function fee(items, express) {
  if (express) return 1200;
  return items > 10 ? 0 : 500;
}
