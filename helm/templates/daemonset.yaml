{{- include "weft.checks" . -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "weft.metadata" (list . "") | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "weft.brokers" . | nindent 6 }}
  minReadySeconds: {{ int .Values.rollout.minReadySeconds }}
  # One at a time, and the old one first: a directory has one broker, and a move needs a mesh that keeps still.
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
  template:
    metadata:
      {{- /* Without this, the autoscaler deletes an empty node under its broker, which its peers take for a crash. */}}
      {{- $eviction := dict "annotations" (dict "cluster-autoscaler.kubernetes.io/enable-ds-eviction" "true") }}
      {{- merge (include "weft.brokerMetadata" . | fromYaml) $eviction | toYaml | nindent 6 }}
    spec:
      {{- include "weft.podBasics" . | nindent 6 }}
      {{- if .Values.openMx.interface }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      # The drain takes up to 29 s.
      terminationGracePeriodSeconds: {{ add .Values.rollout.preStopSeconds 30 }}
      {{- if .Values.sharedMemory.prepare }}
      initContainers:
        - {{ include "weft.prepareContainer" . | indent 10 | trim }}
      {{- end }}
      containers:
        - {{ include "weft.brokerContainer" . | indent 10 | trim }}
      volumes:
        - name: config
          configMap:
            name: {{ include "weft.name" . }}
        {{- include "weft.volumes" . | nindent 8 }}
