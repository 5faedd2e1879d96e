{{/* Short enough for the longest ending that is added to it. */}}
{{- define "weft.name" -}}
{{ ternary .Release.Name (printf "%s-weft" .Release.Name) (contains "weft" .Release.Name) | replace "." "-" | trunc 52 | trimSuffix "-" }}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "weft.selector" -}}
app.kubernetes.io/name: weft
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "weft.brokers" -}}
{{ include "weft.selector" (list . "broker") }}
{{- end }}

{{- define "weft.labels" -}}
{{ include "weft.brokers" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Takes (list $ ENDING), or (list $ ENDING LABELS). */}}
{{- define "weft.metadata" -}}
{{- $root := first . -}}
name: {{ include "weft.name" $root }}{{ index . 1 }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- merge (include "weft.labels" $root | fromYaml) (index (append . dict) 2) | toYaml | nindent 2 }}
{{- end }}

{{/* The URL of a Service. Takes (list $ ENDING). */}}
{{- define "weft.url" -}}
{{- $root := first . -}}
tcp://{{ include "weft.name" $root }}{{ last . }}.{{ $root.Release.Namespace }}.svc:{{ int $root.Values.ports.broker }}
{{- end }}

{{/* Empty without TLS. */}}
{{- define "weft.tlsSecret" -}}
{{- if eq .Values.tls.source "secret" }}{{ .Values.tls.secretName }}
{{- else if ne .Values.tls.source "none" }}{{ include "weft.name" . }}-tls
{{- end }}
{{- end }}

{{/* The ConfigMap and key of the CAs to trust, as a JSON object. It is empty where the Secret has them. */}}
{{- define "weft.trustBundle" -}}
{{- $bundle := default dict .Values.tls.trustBundle }}
{{- toJson (ternary dict (dict "name" $bundle.name "key" (default "ca.crt" $bundle.key)) (empty $bundle.name)) }}
{{- end }}

{{/* Empty without Open-MX. */}}
{{- define "weft.interface" -}}
{{ if .Values.openMx.attachment }}omx0{{ else }}{{ .Values.openMx.interface }}{{ end }}
{{- end }}

{{/* Those of the brokers' certificate, with commas. NATS clients compare them with their URL. */}}
{{- define "weft.dnsNames" -}}
{{- $names := concat (list "broker.weft.invalid") (default list .Values.tls.hosts) }}
{{- if or .Values.ports.nats .Values.ports.natsWebsocket }}
  {{- range list (include "weft.name" .) (printf "%s-local" (include "weft.name" .)) }}
    {{- $full := printf "%s.%s" . $.Release.Namespace }}
    {{- $names = concat $names (list . $full (printf "%s.svc" $full) (printf "%s.svc.cluster.local" $full)) }}
  {{- end }}
{{- end }}
{{- uniq $names | join "," }}
{{- end }}
