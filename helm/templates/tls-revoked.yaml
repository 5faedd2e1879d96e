{{- /* It is there even when empty, so that the first revocation changes no pod. */}}
{{- if include "weft.tlsSecret" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "weft.metadata" (list . "-revoked") | nindent 2 }}
data:
  revoked.pem: {{ default "" .Values.tls.revoked | toJson }}
{{- end }}
