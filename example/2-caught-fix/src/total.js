export function total(cents, voucher) {
  return Math.max(0, cents - voucher);
}
