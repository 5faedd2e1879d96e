{{- /*
What an earlier install made is kept, unless it was made for other names. add-client makes the clients' certificates.
*/}}
{{- if eq .Values.tls.source "generated" }}
{{- $days := 3650 }}
{{- $name := include "weft.name" . }}
{{- $ca := "" }}
{{- with (lookup "v1" "Secret" .Release.Namespace (printf "%s-ca" $name)).data }}
  {{- $ca = buildCustomCert (get . "tls.crt") (get . "tls.key") }}
{{- else }}
  {{- $ca = genCAWithKey (printf "Weft CA %s" (randAlphaNum 8)) $days (genPrivateKey "ecdsa") }}
{{- end }}
{{- $old := lookup "v1" "Secret" .Release.Namespace (printf "%s-tls" $name) }}
{{- $data := default dict $old.data }}
{{- $names := dict "common-name" .Values.tls.commonName "dns-name" (include "weft.dnsNames" .) }}
{{- $oldNames := pick (dig "metadata" "annotations" dict $old) "common-name" "dns-name" }}
{{- if or (ne (get $data "ca.crt") (b64enc $ca.Cert)) (not (deepEqual $oldNames $names)) }}
  {{- $new := genSignedCertWithKey .Values.tls.commonName nil (get $names "dns-name" | splitList "," | compact) $days $ca (genPrivateKey "ecdsa") }}
  {{- $data = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $new.Cert) "tls.key" (b64enc $new.Key) }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "weft.metadata" (list . "-ca") | nindent 2 }}
  annotations:
    # The clients' certificates outlive the release.
    helm.sh/resource-policy: keep
type: kubernetes.io/tls
data:
  tls.crt: {{ b64enc $ca.Cert }}
  tls.key: {{ b64enc $ca.Key }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "weft.metadata" (list . "-tls") | nindent 2 }}
  annotations:
    {{- toYaml $names | nindent 4 }}
type: kubernetes.io/tls
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}
