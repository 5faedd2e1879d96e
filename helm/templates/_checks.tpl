{{/* What the schema cannot say, or not clearly. */}}
{{- define "weft.checks" -}}
{{- $tls := .Values.tls }}
{{- if and .Values.openMx.interface .Values.openMx.attachment }}
  {{- fail "Both openMx.interface and openMx.attachment are set. Keep the first for the host's network, or the second for Multus." }}
{{- end }}
{{- if ne (eq $tls.source "cert-manager") (hasKey $tls.issuerRef "name") }}
  {{- fail "tls.source=cert-manager and tls.issuerRef.name go together. Set both, or neither." }}
{{- end }}
{{- if ne (eq $tls.source "secret") (not (empty $tls.secretName)) }}
  {{- fail "tls.source=secret and tls.secretName go together. Set both, or neither." }}
{{- end }}
{{- if and .Values.podMonitor.secretName (eq $tls.source "none") }}
  {{- fail "podMonitor.secretName is set, and with tls.source=none the brokers take no certificate. Remove one." }}
{{- end }}
{{- $taken := dict (printf "port %d" (int .Values.ports.http)) true }}
{{- range include "weft.spaces" . | fromJsonArray }}
  {{- range compact (list (printf "directory %s" .dir) (ternary (printf "port %d" (int .port)) "" (hasKey . "port"))) }}
    {{- if hasKey $taken . }}{{ fail (printf "The %s is used twice. Give each listener and partition its own." .) }}{{ end }}
    {{- $_ := set $taken . true }}
  {{- end }}
  {{- $budget := include "weft.mib" (get . "memory-budget") | int }}
  {{- if lt $budget 16 }}{{ fail (printf "A memory-budget is %d MiB. Make it 16MiB or more." $budget) }}{{ end }}
{{- end }}
{{- end }}
