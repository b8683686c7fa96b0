import { isAbsolute, relative, sep } from 'node:path';

/** A path as answers and records spell it: relative to the root, with `/`, and `.` for the root. */
export function rootRelative(root: string, path: string): string {
  return relative(withoutLongForm(root), withoutLongForm(path)).replaceAll(sep, '/') || '.';
}

/** Windows may spell the target of a junction, and a path that is long, with a prefix. */
function withoutLongForm(path: string): string {
  return sep === '/'
    ? path
    : path.replace(/^\\\\\?\\(UNC\\)?/, (_prefix, share?: string) => (share ? '\\\\' : ''));
}

/** Whether a root-relative path stays inside the root. */
export function staysInside(path: string): boolean {
  return path !== '..' && !path.startsWith('../') && !isAbsolute(path);
}

/** Whether a root-relative path is `folder` or lies below it. */
export function isUnder(folder: string, path: string): boolean {
  return folder === '.' ? staysInside(path) : path === folder || path.startsWith(`${folder}/`);
}

/** Whether a path, absolute or not, lies among the installed packages. */
export function isInstalled(path: string): boolean {
  return /(?:^|[\\/])node_modules(?:[\\/]|$)/.test(path);
}
