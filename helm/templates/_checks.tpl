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
{{- $bundle := include "weft.trustBundle" . | fromJson }}
{{- if and (eq $tls.source "cert-manager") (not $bundle) }}
  {{- fail "tls.source=cert-manager needs tls.trustBundle.name, a ConfigMap with the CAs to trust. The ca.crt that cert-manager writes has one CA, and would lock everyone out when that is renewed." }}
{{- end }}
{{- if and (eq $tls.source "none") (or $bundle $tls.revoked) }}
  {{- fail "tls.trustBundle or tls.revoked is set, and with tls.source=none the brokers take no certificate. Remove one." }}
{{- end }}
{{- with $tls.revoked }}
  {{- if contains "PRIVATE KEY" . }}
    {{- fail "tls.revoked has a private key, and would end up in a ConfigMap. Give it only certificates and CRLs." }}
  {{- else if not (regexMatch "-----END (CERTIFICATE|X509 CRL)-----" .) }}
    {{- fail "tls.revoked has no certificate or CRL in PEM. Give it a file's content, with --set-file tls.revoked=FILE." }}
  {{- end }}
{{- end }}
{{- if and .Values.podMonitor.secretName (eq $tls.source "none") }}
  {{- fail "podMonitor.secretName is set, and with tls.source=none the brokers take no certificate. Remove one." }}
{{- end }}
{{- $taken := dict (printf "port %d" (int .Values.ports.http)) true }}
{{- range include "weft.spaces" . | fromJsonArray }}
  {{- $own := list (printf "directory %s" .dir) }}
  {{- range values (pick . "port" "nats-port" "nats-websocket-port") }}{{ $own = append $own (printf "port %d" (int .)) }}{{ end }}
  {{- range $own }}
    {{- if hasKey $taken . }}{{ fail (printf "The %s is used twice. Give each listener and partition its own." .) }}{{ end }}
    {{- $_ := set $taken . true }}
  {{- end }}
  {{- if and .name (pick . "nats-port" "nats-websocket-port") }}
    {{- if not (or $.Values.ports.nats $.Values.ports.natsWebsocket) }}
      {{- fail (printf "The partition %s has a NATS port, and the main broker none. Set ports.nats too." .name) }}
    {{- else if not (pick . "nats-users" "permissions") }}
      {{- fail (printf "The partition %s has a NATS port, and would let no NATS client in. Give it nats-users or permissions." .name) }}
    {{- end }}
  {{- end }}
  {{- /* The schema's own error would repeat the secret. */}}
  {{- range default list (get . "nats-users") }}
    {{- if not (regexMatch (ternary "^U[A-Z2-7]{55}$" "^\\$2[aby]\\$(0[4-9]|1[0-4])\\$[./A-Za-z0-9]{53}$" (hasKey . "nkey")) (or .password .token .nkey "")) }}
      {{- fail (printf "The NATS user %s has no hash or public nkey. Give what 'weft passwd' prints, and not the secret itself." .name) }}
    {{- end }}
  {{- end }}
  {{- $budget := include "weft.mib" (get . "memory-budget") | int }}
  {{- if lt $budget 16 }}{{ fail (printf "A memory-budget is %d MiB. Make it 16MiB or more." $budget) }}{{ end }}
{{- end }}
{{- end }}
