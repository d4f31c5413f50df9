/** `1,024`. */
export function formatCount(count: number): string {
  return decimal(count, 0);
}

/** A number with thousands separators and from `fewest` to `most` decimal places. */
export function decimal(value: number, most: number, fewest = 0): string {
  const [whole = '', fraction = ''] = Math.abs(value).toFixed(most).split('.');
  const places = fraction.replace(/0+$/, '').padEnd(fewest, '0');
  const digits = whole.replace(/\B(?=(\d{3})+$)/g, ',') + (places && `.${places}`);
  return value < 0 && /[1-9]/.test(digits) ? `-${digits}` : digits;
}
