import nodePath from 'node:path';
import { fileURLToPath } from 'node:url';
import { types } from 'node:util';

// Taken before any test can replace them. The disk goes by the real working folder, whatever a mock says.
const cwd = process.cwd.bind(process);
// oxlint-disable-next-line typescript/unbound-method -- they do not use `this`
const { isAbsolute, resolve } = nodePath;

/** The absolute path that a file-system argument names; none for a descriptor or a URL of another kind. */
export function pathOf(value: unknown): string | undefined {
  try {
    if (typeof value === 'string') return value.startsWith('file:') ? fileURLToPath(value) : absolute(value);
    if (types.isUint8Array(value)) return absolute(Buffer.from(value).toString());
    // Under a DOM environment `URL` is another class than Node's.
    if (typeof value === 'object' && value !== null && 'href' in value)
      return fileURLToPath(String(value.href));
  } catch {
    // The call itself will report a bad argument.
  }
  return undefined;
}

function absolute(path: string): string {
  return isAbsolute(path) ? resolve(path) : resolve(cwd(), path);
}
