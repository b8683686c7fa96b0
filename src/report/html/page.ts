// Assembles the HTML report.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { auditHeadline } from '../audit-words.ts';
import { checkFindings, inReportOrder, type Topic } from '../check-findings.ts';
import { defectsHeadline } from '../terminal/defects.ts';
import { mutantsHeadline } from '../terminal/mutants.ts';
import { mutationReport } from '../formats/renderers/mutation-report.ts';
import { noticedIn } from '../../model/noticed.ts';
import { sectionsOf, type ReportSections, type Reportable } from '../sections.ts';
import { resultsHeadline } from '../terminal/results.ts';
import { bar, html, Html, prose, table, type Content } from './markup.ts';
import { auditSection, defectsSection, verifySection } from './proofs.ts';
import { resultsSection } from './results.ts';
import { changedTestsTable, lostKillsTable, survivorsTable, unexecutedTable } from './review.ts';
import { STYLE } from './style.ts';

/** A content security policy under which the page can load nothing and send nothing. */
const POLICY = `default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:`;
const SHOW_MUTANTS = `document.querySelector('mutation-test-report-app').report = JSON.parse(document.getElementById('mutant-data').textContent);`;

/** One file that works offline. `sources` has the text of each mutated file. */
export function htmlPage(answer: Reportable, sources: ReadonlyMap<string, string>): string {
  const sections = sectionsIn(answer, sources);
  const { results, defects } = sectionsOf(answer);
  const pressing = results?.passing && defects && !defects.verified ? sections[1] : sections[0];
  const [first, ...findings] = answer.command === 'check' ? checkFindings(answer) : [];
  const headline = first?.sentence ?? pressing?.lead ?? '';
  // The links scroll by script instead of using `#anchors`, because the mutant viewer keeps its own
  // state in the URL's fragment.
  const links = sections.map(
    ({ title }, at) =>
      html`<a
        href="#"
        onclick="document.querySelectorAll('body > section')[${at}].scrollIntoView(); return false"
        >${title}</a
      >`,
  );
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="${POLICY}" />
        <title>Redproof report</title>
        <style>${new Html(STYLE)}</style>
      </head>
      <body>
        <header>
          <span class="brand">Redproof</span>
          <h1>${prose(headline)}</h1>
          ${findings.map(
            ({ tone, sentence }) =>
              html`<p class="legend">
                <span><i class="${tone}"></i>${prose(sentence)}</span>
              </p>`,
          )}
          ${sections.length > 1 && html`<nav>${links}</nav>`}
        </header>
        ${sections.map(
          ({ title, lead, body }) =>
            html`<section>
              <h2>${title}</h2>
              ${!lead || lead === headline ? html`<p></p>` : html`<p class="lead">${prose(lead)}</p>`}${body}
            </section> `,
        )}
      </body>
    </html>`.markup;
}

interface Section {
  title: string;
  lead?: string;
  body: Content;
}

function sectionsIn(answer: Reportable, sources: ReadonlyMap<string, string>): Section[] {
  const { results, defects, verify, audit, mutate } = sectionsOf(answer);
  const tests = results && { title: 'Tests', lead: resultsHeadline(results), body: resultsSection(results) };
  const named = defects && {
    title: 'Named defects',
    lead: defectsHeadline(defects),
    body: defectsSection(defects),
  };
  const change = verify && { title: 'The change', lead: verify.reason, body: verifySection(verify) };
  const past = audit && { title: 'Past fixes', lead: auditHeadline(audit), body: auditSection(audit) };
  const mutants = mutate && {
    title: 'Mutants',
    lead: mutantsHeadline(mutate),
    body: mutantsSection(mutate, sources),
  };
  if (answer.command !== 'check') return [tests, named, change, past, mutants].filter((section) => !!section);
  const titled = (title: string, body: Content): Section | undefined => (body ? { title, body } : undefined);
  const topics: Record<Topic, Section | null | undefined> = {
    'old-code': change,
    'lost-kills': titled('Kills that were lost', lostKillsTable(answer)),
    unexecuted: titled('Changed lines that no test executes', unexecutedTable(answer)),
    survivors: mutants,
    'changed-tests': titled('New and edited tests', changedTestsTable(answer)),
  };
  return inReportOrder(answer, { tests, named, topics }).filter((section) => !!section);
}

function mutantsSection(
  { counts, mutants, red, left }: NonNullable<ReportSections['mutate']>,
  sources: ReadonlyMap<string, string>,
): Content {
  if (mutants.length === 0) return null;
  const viewer = join(
    dirname(createRequire(import.meta.url).resolve('mutation-testing-elements')),
    'mutation-test-elements.js',
  );
  const script = readFileSync(viewer, 'utf8').replaceAll(/<(?=\/?script|!--)/gi, '\\x3C');
  const data = JSON.stringify(mutationReport(mutants, sources)).replaceAll('<', '\\u003c');
  return [
    bar([
      ['killed or timed out', noticedIn(counts), 'good'],
      ['survived', counts.survived, 'bad'],
      ['not reached', counts['not-reached'], 'warn'],
      ['ignored or without a verdict', counts.ignored + counts.error - left, 'dim'],
      ['not tried', left, 'dim'],
    ]),
    table(
      ['Red without any mutant', 'Error'],
      red.map(({ file, name, message }) => [[file, ...name].join(' › '), message]),
    ),
    survivorsTable(mutants),
    new Html(`<mutation-test-report-app title-postfix="Redproof"></mutation-test-report-app>
<script type="application/json" id="mutant-data">${data}</script><script>${script}</script><script>${SHOW_MUTANTS}</script>`),
  ];
}
