{{- if .Values.dashboards.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "weft.metadata" (list . "-dashboards" .Values.dashboards.labels) | nindent 2 }}
  annotations: {{ toJson .Values.dashboards.annotations }}
data:
  {{- /* The sidecar puts everyone's files in one directory. */}}
  {{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
  weft-{{ base $path }}: {{ $.Files.Get $path | toJson }}
  {{- end }}
{{- end }}
