{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "weft.metadata" (list . "" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- .Files.Get "dashboards/alerts.yml" | required "dashboards/alerts.yml is missing. Check the chart out with its symbolic links." | nindent 2 }}
{{- end }}
