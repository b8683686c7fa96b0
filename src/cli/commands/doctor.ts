import type { Command } from 'commander';
import { doctor } from '../../commands/doctor.ts';
import { doctorText } from '../../report/terminal/setup.ts';
import type { Reply, SharedOptions } from '../command.ts';

export async function run(_command: Command, { options }: SharedOptions): Promise<Reply> {
  const document = await doctor(options);
  return { document, text: (style) => doctorText(document, style), gates: false };
}
