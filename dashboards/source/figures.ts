// Writes target/figures.test.yml, with which promtool checks what single figures of the dashboards come to.
import { readFileSync, writeFileSync } from 'node:fs';

interface Dashboard {
  panels: { title: string; targets: { expr: string }[] }[];
}

/** With every variable at "All". */
function queryOf(name: string, title: string): string | undefined {
  const { panels } = JSON.parse(readFileSync(new URL(`${name}.json`, import.meta.url), 'utf8')) as Dashboard;
  return panels.find((panel) => panel.title === title)?.targets[0]?.expr.replace(/\$\w+/g, '.*');
}

const tests = [{
  name: 'Idle links count in a mesh so large that they have no series of their own',
  interval: '1m',
  input_series: [
    { series: 'weft_peers{broker="a"}', values: '200' },
    { series: 'weft_peer_link_in_use{broker="a",peer="b"}', values: '1' },
  ],
  promql_expr_test: [{ expr: queryOf('fabrics', 'Links in use'), eval_time: '0m', exp_samples: [{ labels: '{}', value: 200 }] }],
}];
writeFileSync(new URL('figures.test.yml', import.meta.url), JSON.stringify({ tests }, undefined, 2));
