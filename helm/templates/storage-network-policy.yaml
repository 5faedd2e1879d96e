{{- if and .Values.storage.enabled .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "weft.storageMetadata" (list . "-storage") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "weft.storageBrokers" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    # Brokers on the host's network are not matched. The storage brokers dial them.
    - from:
        - podSelector:
            matchLabels:
              {{- omit (include "weft.brokers" . | fromYaml) "app.kubernetes.io/component" | toYaml | nindent 14 }}
      ports:
        {{- range include "weft.ports" (dict "Values" (include "weft.storageValues" . | fromJson)) | fromJson }}
        - port: {{ int . }}
        {{- end }}
    {{- with .Values.networkPolicy.http }}
    - from:
        {{- toYaml . | nindent 8 }}
      ports:
        - port: {{ int $.Values.ports.http }}
    {{- end }}
{{- end }}
