/** What a worker needs of Node to renew ES modules. These flags come last among Node's own. */
export const RENEWAL_FLAGS = ['--experimental-vm-modules', '--experimental-import-meta-resolve'];
