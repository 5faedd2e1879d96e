// What every dashboard has: variables, links to the others, and the PromQL that obeys those variables.
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { DATA_SOURCE } from './panels.js';

/** "All" is a pattern that also matches series without the label. */
export function variable(name: string, label: string, selector: string): dashboard.QueryVariableBuilder {
  return new dashboard.QueryVariableBuilder(name)
    .label(name.charAt(0).toUpperCase() + name.slice(1))
    .datasource(DATA_SOURCE)
    .query(`label_values(${selector}, ${label})`)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .sort(dashboard.VariableSort.AlphabeticalAsc)
    .multi(true)
    .includeAll(true)
    .allValue('.*')
    .current({ text: 'All', value: '$__all' });
}

export function frame(name: string, description: string): dashboard.DashboardBuilder {
  return new dashboard.DashboardBuilder(`Weft / ${name}`)
    .uid(`weft-${name.toLowerCase()}`)
    .description(description)
    .tags(['weft'])
    .time({ from: 'now-1h', to: 'now' })
    .refresh('30s')
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .link(
      new dashboard.DashboardLinkBuilder('Weft')
        .type(dashboard.DashboardLinkType.Dashboards)
        .tags(['weft'])
        .includeVars(true)
        .keepTime(true),
    )
    .withVariable(new dashboard.DatasourceVariableBuilder('datasource').label('Data source').type(DATA_SOURCE.type))
    .withVariable(variable('namespace', 'namespace', 'weft_peers'))
    .withVariable(variable('broker', 'broker', 'weft_peers{namespace=~"$namespace"}'))
    .withVariable(variable('partition', 'partition', 'weft_peers{namespace=~"$namespace"}'));
}

export function row(title: string): dashboard.RowBuilder {
  return new dashboard.RowBuilder(title);
}

/** A metric of the chosen brokers. */
export function of(metric: string, ...matchers: string[]): string {
  const all = ['namespace=~"$namespace"', 'broker=~"$broker"', 'partition=~"$partition"', ...matchers];
  return `${metric}{${all.join(', ')}}`;
}

export function rate(selector: string): string {
  return `rate(${selector}[$__rate_interval])`;
}

export function rateBy(labels: string, selector: string): string {
  return `sum by (${labels}) (${rate(selector)})`;
}

export function quantile(share: number, histogram: string, ...labels: string[]): string {
  return `histogram_quantile(${share}, ${rateBy(['le', ...labels].join(', '), of(`${histogram}_bucket`))})`;
}

/** How often something happened in the time that is shown. */
export function total(selector: string): string {
  return `round(sum(increase(${selector}[$__range])))`;
}
