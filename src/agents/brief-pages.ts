// Cuts a brief answer into pages that every client passes on whole.
import type { Brief, BriefFinding } from '../report/brief.ts';
import { safeLine } from '../report/words.ts';
import { namingTools } from './tools.ts';

/** Leaves room within 8 KB for the protocol's own members. */
const MOST_BYTES = 7_600;
const MOST_FINDING_BYTES = 500;
const MOST_SENTENCE_BYTES = 700;

export interface BriefPage {
  [member: string]: unknown;
  content: [{ type: 'text'; text: string }];
  structuredContent: Brief & { offset: number; left: number };
}

/** As many findings from `offset` on as fit. A client may pass on either the text or the structured content, so each is whole. */
export function pageOf(tool: string, brief: Brief, offset: number): BriefPage {
  const sentence = (text: string): string => clipped(namingTools(text), MOST_SENTENCE_BYTES);
  const withFindings = (findings: BriefFinding[]): BriefPage => {
    const left = Math.max(0, brief.findings.length - offset - findings.length);
    const more =
      left > 0 &&
      `${left} more; call the tool \`${tool}\` with the same input and offset ${offset + findings.length}.`;
    const [headline, next] = [
      sentence(brief.headline),
      [brief.next && sentence(brief.next), more].filter(Boolean).join(' '),
    ];
    const rows = findings.map(({ kind, id, text }) => `${kind}${id ? ` ${id}` : ''}: ${text}`);
    return {
      content: [{ type: 'text', text: [headline, ...rows, ...(next ? [`Next: ${next}`] : [])].join('\n') }],
      structuredContent: { headline, counts: brief.counts, findings, offset, left, ...(next && { next }) },
    };
  };
  let page = withFindings([]);
  for (const { kind, id, text } of brief.findings.slice(offset)) {
    const finding = {
      kind,
      id: id && clipped(id, 100),
      text: clipped(namingTools(text), MOST_FINDING_BYTES),
    };
    const longer = withFindings([...page.structuredContent.findings, finding]);
    if (Buffer.byteLength(JSON.stringify(longer)) > MOST_BYTES) break;
    page = longer;
  }
  return page;
}

/** One line that takes at most `bytes` in JSON. */
export function clipped(text: string, bytes: number): string {
  const whole = safeLine(text).trim();
  let kept = whole.slice(0, bytes);
  while (Buffer.byteLength(JSON.stringify(kept)) > bytes) kept = kept.slice(0, Math.floor(kept.length * 0.9));
  return kept.length < whole.length ? `${kept.replace(/[\uD800-\uDBFF]$/, '')}…` : whole;
}
