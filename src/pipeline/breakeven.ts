import { type BreakevenQuestion, breakevenOf } from '../analysis/breakeven.js';
import { ttlMs } from '../cache/ttl.js';
import { InputError } from '../input/input-error.js';
import { plainJson } from '../reporters/plain-text.js';
import { renderBreakeven } from '../reporters/terminal/breakeven.js';
import { screenOf } from '../reporters/terminal/screen.js';
import type { Host } from './host.js';
import { catalogueOf, type JudgingSettings } from './judging-settings.js';

export type BreakevenSettings = Pick<JudgingSettings, 'models' | 'json'> &
  Omit<BreakevenQuestion, 'ttls'> & {
    model: string;
    /** In milliseconds. By default, each that the model offers. */
    ttl?: number | undefined;
  };

export function showBreakeven(settings: BreakevenSettings, host: Host): void {
  const catalogue = catalogueOf(settings, host);
  const model = catalogue.resolve(settings.model);
  const ttls = model.cache.ttls.filter((ttl) => settings.ttl === undefined || ttlMs(ttl) === settings.ttl);
  if (ttls.length === 0) throw new InputError(`--ttl: ${model.id} offers only ${model.cache.ttls.join(' and ')}.`);
  const breakeven = { ...breakevenOf(model, { ...settings, ttls }), pricesDate: catalogue.date };
  const screen = screenOf(host.stdout, host.env);
  host.stdout.write(settings.json ? `${plainJson(breakeven)}\n` : renderBreakeven(breakeven, screen));
}
