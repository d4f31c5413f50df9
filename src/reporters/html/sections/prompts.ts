import type { Report } from '../../../contract/report.js';
import type { Family } from '../../../contract/summary.js';
import { formatCount } from '../../../input/number.js';
import { type Content, type Markup, markup } from '../../markup.js';
import { counted, formatCompact } from '../../wording/figures.js';
import { findingTitle, placeOf } from '../../wording/findings.js';
import { leftOut } from '../../wording/table.js';
import { worstFirst } from '../../wording/totals.js';
import { layOutPrompt, type Pin, type PromptLayout } from '../charts/prompt-layout.js';
import { explorable, legend, percent, type Section, tip } from '../parts.js';
import { mostFindings, rankBadge } from './findings.js';

const mostFamilies = 6;
const partTitles = { tools: 'Tools', system: 'System', messages: 'Messages' };

/** A map of each prompt, with its breakpoints and the places where it diverges from the cache. */
export function promptSection({ families, findings }: Report): Section | undefined {
  const mapped = worstFirst(families).filter(({ blocks }) => blocks.length > 0);
  if (mapped.length === 0) return undefined;
  const more = leftOut(mapped.length - mostFamilies);
  const listed = findings.slice(0, mostFindings);
  return {
    id: 'prompts',
    title: 'Prompts',
    lead: 'The first request of each prompt family, in the order in which the cache reads it.',
    body: [
      mapped.slice(0, mostFamilies).map((family) => promptCard(family, layOutPrompt(family, listed))),
      more && markup`<p class="lead">${more}</p>`,
    ],
  };
}

function promptCard({ id, excerpt, requests }: Family, layout: PromptLayout): Markup {
  const { total, blocks, pins } = layout;
  const keys = Object.entries(partTitles)
    .filter(([part]) => blocks.some((block) => block.part === part))
    .map(([part, title]) => ({ style: `part ${part}`, title }));
  const levels = (labels: { level: number }[]) => Math.max(0, ...labels.map(({ level }) => level));
  return markup`<figure class="card chart prompt">
    <figcaption><h3>${id} <small>${counted(total, 'token')} · ${counted(requests, 'request')}</small></h3>
    ${legend(keys)}</figcaption>
    ${excerpt && markup`<p class="opening">${excerpt}</p>`}
    <div class="strip" style="--flags:${levels(blocks)};--pins:${levels(pins)}" ${explorable(`Blocks of ${id}`)}>
    ${blockElements(layout)}${laterTurns(layout)}</div>
    <ul class="places">${placeItems(layout)}</ul></figure>`;
}

function blockElements({ total, blocks, pins }: PromptLayout): Content {
  return blocks.map(({ path, part, name, tokens, end, breakpoint, level }, index) => {
    const own = pins.filter(({ block }) => block === index);
    const lines = [
      name === null ? path : `${path} (${name})`,
      `${counted(tokens, 'token')}, ending at ${formatCount(end)}`,
      breakpoint !== null && `Breakpoint, ${breakpoint}`,
      ...own.map(({ finding, rank }) => `${rank}. ${findingTitle(finding)}`),
    ];

    const flag = markup`<span class="breakpoint" style="--level:${level}">
    <span class="flag">${breakpoint}</span></span>`;
    const weight = Math.max(1, Math.round((1000 * tokens) / total) || 0);
    return markup`<div class="block part ${part}" style="flex-grow:${weight}" ${tip(lines)}>
      <span class="label"><b>${name ?? path}</b><span>${formatCompact(tokens)}</span></span>
      ${own.map(pinElement)}${breakpoint !== null && flag}</div>`;
  });
}

function laterTurns({ blocks, pins }: PromptLayout): Content {
  const own = pins.filter(({ block }) => block === blocks.length);
  return (
    own.length > 0 &&
    markup`<div class="block later"><span class="label"><span>later</span><span>turns</span></span>
    ${own.map(pinElement)}</div>`
  );
}

function pinElement({ depth, level, rank, finding }: Pin): Markup {
  return markup`<span class="pin" style="left:${percent(depth)};--level:${level}">${rankBadge(rank, finding)}</span>`;
}

function placeItems({ blocks, pins }: PromptLayout): Content {
  const findings = pins.map(
    ({ finding, rank }) => markup`<li>${rankBadge(rank, finding)}
      <span><a href="#finding-${rank}">${findingTitle(finding)}</a> at <code>${placeOf(finding)}</code></span></li>`,
  );
  const breakpoints = blocks
    .filter(({ breakpoint }) => breakpoint !== null)
    .map(
      ({ path, breakpoint, end }) => markup`<li><span class="flag">${breakpoint}</span>
        <span>Breakpoint after <code>${path}</code>, at ${counted(end, 'token')}</span></li>`,
    );
  return [findings, breakpoints.length > 0 ? breakpoints : markup`<li>This request marks no breakpoint.</li>`];
}
