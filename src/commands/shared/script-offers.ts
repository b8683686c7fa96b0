// The test scripts that `init` offers to follow, and how each is merged into the settings.
import { posix } from 'node:path';
import { applyEdits, findNodeAtLocation, parseTree, type Node } from 'jsonc-parser';
import type { Context } from '../../experiment/context.ts';
import { projectFiles } from '../../project/files.ts';
import { parseJson } from '../../project/json/file.ts';
import { isObject, normalPath } from '../../project/json/shape.ts';
import { skipEntryFor } from '../../runners/discovery/skip.ts';
import { unfollowedScriptsIn, type UnfollowedScript } from '../../runners/discovery/unfollowed-scripts.ts';
import { discoverWorkspaces } from '../../runners/discovery/workspaces.ts';
import { withValue } from './integrations.ts';

/** The scripts that are not followed, start a supported runner and are not skipped. */
export async function scriptsToOffer({ root, settings, stateDir }: Context): Promise<UnfollowedScript[]> {
  const files = projectFiles(root, stateDir);
  const { leftOut } = await discoverWorkspaces(root, settings, files);
  return files
    .filter((file) => posix.basename(file) === 'package.json')
    .map((file) => posix.dirname(file))
    .filter((name) => !leftOut.some(({ folder }) => folder === name))
    .flatMap((name) => unfollowedScriptsIn(root, settings, name))
    .filter(({ scripts }) => scripts !== null)
    .filter(({ script, tool, workspace }) => !skipEntryFor(settings.skip, [script, tool, workspace]));
}

/** Where the folder has settings, the script gets an entry of its own, so that those do not apply to it. */
export function withScript(
  text: string,
  file: string,
  { workspace, script, scripts }: UnfollowedScript,
): string {
  const data = parseJson(file, text)?.data;
  const folders = isObject(data) && isObject(data['workspaces']) ? data['workspaces'] : {};
  const name = Object.keys(folders).find((written) => normalPath(written) === workspace) ?? workspace;
  const [present, entry] = [folders[name], { scripts: [script] }];
  if (Array.isArray(present)) return withValue(text, ['workspaces', name, present.length], entry);
  if (present === undefined) return withValue(text, ['workspaces', name], { scripts });
  // The entry's own text stays, with its comments.
  const { offset = 0, length = 0 } = findNodeAtLocation(parseTree(text) as Node, ['workspaces', name]) ?? {};
  const content = `[${text.slice(offset, offset + length)}, ${JSON.stringify(entry)}]`;
  return applyEdits(text, [{ offset, length, content }]);
}
