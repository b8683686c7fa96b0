export function total(cents, voucher) {
  return cents - voucher;
}
