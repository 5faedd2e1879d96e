// The kinds of panel that the dashboards share. Three fit in a row, unless a span is given.
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import * as heatmap from '@grafana/grafana-foundation-sdk/heatmap';
import * as prometheus from '@grafana/grafana-foundation-sdk/prometheus';
import * as stat from '@grafana/grafana-foundation-sdk/stat';
import * as table from '@grafana/grafana-foundation-sdk/table';
import * as timeseries from '@grafana/grafana-foundation-sdk/timeseries';

export const DATA_SOURCE = { type: 'prometheus', uid: '${datasource}' };

/** Grafana's names of units. */
type Unit = 'short' | 's' | 'dtdurations' | 'bytes' | 'binBps' | 'mps' | 'pps' | 'reqps' | 'cps' | 'percentunit';

interface Caption {
  title: string;
  description: string;
  unit: Unit;
}

/** PromQL by the legend of its series. */
type Queries = Record<string, string>;

function query(expr: string, index = 0): prometheus.DataqueryBuilder {
  return new prometheus.DataqueryBuilder()
    .refId(String.fromCharCode('A'.charCodeAt(0) + index))
    .datasource(DATA_SOURCE)
    .expr(expr);
}

export function graph({ title, description, unit }: Caption, queries: Queries): timeseries.PanelBuilder {
  return new timeseries.PanelBuilder()
    .title(title)
    .description(description)
    .datasource(DATA_SOURCE)
    .span(8)
    .height(8)
    .unit(unit)
    .axisSoftMin(0)
    .fillOpacity(10)
    .showPoints(common.VisibilityMode.Auto)
    .legend(
      new common.VizLegendOptionsBuilder()
        .showLegend(true)
        .displayMode(common.LegendDisplayMode.List)
        .placement(common.LegendPlacement.Bottom),
    )
    .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending))
    .targets(Object.entries(queries).map(([legend, expr], index) => query(expr, index).range().legendFormat(legend)));
}

/** For times, which differ by powers of ten. */
export function logGraph(caption: Caption, queries: Queries): timeseries.PanelBuilder {
  return graph(caption, queries)
    .fillOpacity(0)
    .scaleDistribution(new common.ScaleDistributionConfigBuilder().type(common.ScaleDistribution.Log).log(10));
}

/** One number, six to a row. It turns orange from `warnAt` up. */
export function figure({ title, description, unit }: Caption, expr: string, warnAt?: number): stat.PanelBuilder {
  const steps: dashboard.Threshold[] = [{ value: null, color: 'text' }];
  if (warnAt !== undefined) {
    steps.push({ value: warnAt, color: 'orange' });
  }
  return new stat.PanelBuilder()
    .title(title)
    .description(description)
    .datasource(DATA_SOURCE)
    .span(4)
    .height(4)
    .unit(unit)
    .graphMode(common.BigValueGraphMode.None)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']))
    .thresholds(new dashboard.ThresholdsConfigBuilder().mode(dashboard.ThresholdsMode.Absolute).steps(steps))
    .withTarget(query(expr).instant());
}

/** A row for each series, with its labels in this order and the highest value first. */
export function list(
  { title, description, unit }: Caption,
  columns: { labels: string[]; value: string; whenEmpty: string },
  expr: string,
): table.PanelBuilder {
  const order = [...columns.labels, 'Value'];
  return new table.PanelBuilder()
    .title(title)
    .description(description)
    .datasource(DATA_SOURCE)
    .span(12)
    .height(8)
    .noValue(columns.whenEmpty)
    .overrideByName(columns.value, [{ id: 'unit', value: unit }])
    .overrideByFieldType('string', [{ id: 'noValue', value: '-' }])
    .sortBy([new common.TableSortByFieldStateBuilder().displayName(columns.value).desc(true)])
    .withTransformation({
      id: 'organize',
      options: {
        excludeByName: { Time: true },
        indexByName: Object.fromEntries(order.map((name, index) => [name, index])),
        renameByName: { Value: columns.value },
      },
    })
    .withTarget(
      query(`max by (${columns.labels.join(', ')}) (${expr})`)
        .instant()
        .format(prometheus.PromQueryFormat.Table),
    );
}

/** Takes the rates of a histogram's buckets, by `le`. */
export function heatMap({ title, description, unit }: Caption, expr: string): heatmap.PanelBuilder {
  return new heatmap.PanelBuilder()
    .title(title)
    .description(description)
    .datasource(DATA_SOURCE)
    .span(8)
    .height(8)
    .maxDataPoints(120)
    .calculate(false)
    .yAxis(new heatmap.YAxisConfigBuilder().unit(unit))
    .withTarget(query(expr).range().format(prometheus.PromQueryFormat.Heatmap).legendFormat('{{le}}'));
}
