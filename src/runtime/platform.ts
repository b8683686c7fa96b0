/** False under Bun, which starts children and formats stacks in its own way. Its preload watches those itself. */
export const IS_NODE = !('bun' in process.versions);
