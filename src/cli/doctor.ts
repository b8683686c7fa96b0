import type { Command } from 'commander';
import { doctor } from '../commands/doctor.ts';
import { doctorText } from '../report/setup-text.ts';
import type { Reply, Shared } from './command.ts';

export async function run(_command: Command, { options }: Shared): Promise<Reply> {
  const document = await doctor(options);
  return { document, text: (style) => doctorText(document, style), gates: false };
}
