{{- if eq .Values.tls.source "cert-manager" }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "weft.metadata" (list . "") | nindent 2 }}
spec:
  secretName: {{ include "weft.tlsSecret" . }}
  commonName: {{ quote .Values.tls.commonName }}
  dnsNames: {{ include "weft.dnsNames" . | splitList "," | toJson }}
  usages: [digital signature, server auth, client auth]
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef: {{ toJson .Values.tls.issuerRef }}
{{- end }}
