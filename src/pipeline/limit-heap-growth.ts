import { setFlagsFromString } from 'node:v8';

/**
 * Has garbage collected sooner, where V8 would let it grow to three times what is live. It is for work that nobody
 * waits on in real time, since each collection is a pause.
 */
export function limitHeapGrowth(): void {
  setFlagsFromString('--heap-growing-percent=60');
}
