{{- /* It is there even when empty, so that the first revocation changes no pod. An upgrade lifts none. */}}
{{- if include "weft.tlsSecret" . }}
{{- $name := printf "%s-revoked" (include "weft.name" .) }}
{{- $before := dig "data" "revoked.pem" "" (lookup "v1" "ConfigMap" .Release.Namespace $name) }}
{{- $after := default $before .Values.tls.revoked }}
{{- $remedy := printf "Add what the ConfigMap %s has, or to lift revocations, delete that first." $name }}
{{- $given := regexReplaceAll "\\s" $after "" }}
{{- range regexFindAll "-----BEGINCERTIFICATE-----[^-]*" (regexReplaceAll "\\s" $before "") -1 }}
  {{- if not (contains . $given) }}{{ fail (printf "tls.revoked lacks a certificate that is revoked now. %s" $remedy) }}{{ end }}
{{- end }}
{{- /* A CRL is replaced by its issuer's next one, so only their number tells. */}}
{{- if lt (len (splitList "BEGIN X509 CRL" $after)) (len (splitList "BEGIN X509 CRL" $before)) }}
  {{- fail (printf "tls.revoked has fewer CRLs than are in force. %s" $remedy) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "weft.metadata" (list . "-revoked") | nindent 2 }}
  annotations:
    # The certificates outlive the release.
    helm.sh/resource-policy: keep
data:
  revoked.pem: {{ toJson $after }}
{{- end }}
