// Writes each dashboard to target/ as JSON, and all of them to typed.ts, where the compiler holds them to the schema.
import { writeFileSync } from 'node:fs';
import { fabrics } from './fabrics.js';
import { overview } from './overview.js';
import { services } from './services.js';
import { streams } from './streams.js';

/** The SDK fills these in, and the schema does not know them. */
const UNKNOWN = new Set(['auto', 'auto_count', 'auto_min', 'footer']);

let typed = "import type { DashboardJson } from '../schema.js';\n";
for (const [name, builder] of Object.entries({ overview, fabrics, services, streams })) {
  const dashboard = builder.build();
  dashboard.panels?.forEach((panel, index) => (panel.id = index + 1));
  const json = JSON.stringify(dashboard, (key, value: unknown) => (UNKNOWN.has(key) ? undefined : value), 2);
  writeFileSync(new URL(`${name}.json`, import.meta.url), `${json}\n`);
  typed += `export const ${name}: DashboardJson = ${json};\n`;
}
writeFileSync(new URL('typed.ts', import.meta.url), typed);
