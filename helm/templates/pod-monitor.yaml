{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "weft.metadata" (list . "" .Values.podMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "weft.brokers" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      path: /actuator/prometheus
      interval: {{ .Values.podMonitor.interval }}
      relabelings:
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: broker
{{- end }}
