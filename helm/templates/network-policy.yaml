{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "weft.metadata" (list . "") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "weft.brokers" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        # The brokers, and the pod of helm test.
        - podSelector:
            matchLabels:
              {{- omit (include "weft.brokers" . | fromYaml) "app.kubernetes.io/component" | toYaml | nindent 14 }}
        {{- with .Values.networkPolicy.clients }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      ports:
        {{- range include "weft.ports" . | fromJson }}
        - port: {{ int . }}
        {{- end }}
    {{- /* A rule with an empty "from" would admit everyone. */}}
    {{- with .Values.networkPolicy.http }}
    - from:
        {{- toYaml . | nindent 8 }}
      ports:
        - port: {{ int $.Values.ports.http }}
    {{- end }}
{{- end }}
