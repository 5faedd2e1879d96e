{{- if .Values.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "weft.metadata" (list . "" .Values.podMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- omit (include "weft.brokers" . | fromYaml) "app.kubernetes.io/component" | toYaml | nindent 6 }}
    # One monitor for both, since the alerts take a job for a mesh.
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [broker, storage]}
  podMetricsEndpoints:
    - port: http
      path: /actuator/prometheus
      interval: {{ .Values.podMonitor.interval }}
      {{- with .Values.podMonitor.secretName }}
      scheme: https
      tlsConfig:
        serverName: broker.weft.invalid
        {{- with include "weft.trustBundle" $ | fromJson }}
        ca: {configMap: {{ toJson . }}}
        {{- else }}
        ca: {secret: {name: {{ quote . }}, key: ca.crt}}
        {{- end }}
        cert: {secret: {name: {{ quote . }}, key: tls.crt}}
        keySecret: {name: {{ quote . }}, key: tls.key}
      {{- end }}
      relabelings:
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: broker
        {{- if .Values.storage.enabled }}
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component, __meta_kubernetes_pod_name]
          regex: storage;(.+)
          targetLabel: broker
        {{- end }}
{{- end }}
