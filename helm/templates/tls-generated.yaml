{{- /*
Helm's certificates all have server auth, which makes them a broker's. So it makes none for clients: add-client does.
What an earlier install made is kept.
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
{{- if or (ne (get $data "ca.crt") (b64enc $ca.Cert)) (ne (dig "metadata" "annotations" "common-name" "" $old) .Values.tls.commonName) }}
  {{- $new := genSignedCertWithKey .Values.tls.commonName nil nil $days $ca (genPrivateKey "ecdsa") }}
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
    common-name: {{ quote .Values.tls.commonName }}
type: kubernetes.io/tls
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}
