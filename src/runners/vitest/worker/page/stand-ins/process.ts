// Stands in for Node's `process`. A page has no measure of CPU time, and counts the time that passes.

const now = performance.now.bind(performance);

export const process = { cpuUsage: (): { user: number } => ({ user: now() * 1_000 }) };
