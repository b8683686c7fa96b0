import { readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { link } from '../../src/project/links.ts';
import { folderWith, linkTo } from '../support/folder.ts';
import { posixTest } from '../support/platform.ts';

posixTest('a link is made even where its target is a loop of links', () => {
  const root = folderWith({ loop: linkTo('loop') });
  link('loop', join(root, 'other'));
  expect(readlinkSync(join(root, 'other'))).toBe('loop');
});
