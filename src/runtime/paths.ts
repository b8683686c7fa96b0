import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The absolute path that a file-system argument names; none for a descriptor or a URL of another kind. */
export function pathOf(value: unknown): string | undefined {
  try {
    if (typeof value === 'string') return value.startsWith('file:') ? fileURLToPath(value) : resolve(value);
    if (Buffer.isBuffer(value)) return resolve(value.toString());
    // Under a DOM environment `URL` is another class than Node's.
    if (typeof value === 'object' && value !== null && 'href' in value)
      return fileURLToPath(String(value.href));
  } catch {
    // The call itself will report a bad argument.
  }
  return undefined;
}
