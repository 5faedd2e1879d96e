{{- if .Values.storage.enabled }}
{{- include "weft.storageChecks" . }}
{{- $storage := .Values.storage }}
{{- $name := printf "%s-storage" (include "weft.name" .) }}
{{- $own := dict "Values" (include "weft.storageValues" . | fromJson) "Release" .Release "Chart" .Chart "stores" (len (default dict $storage.partitions) | add1) }}
{{- $config := include "weft.storageConfig" $own }}
{{- $metadata := include "weft.brokerMetadata" $own | fromYaml }}
{{- $_ := set $metadata.labels "app.kubernetes.io/component" "storage" }}
{{- $_ = set $metadata.annotations "checksum/config" (include "weft.checksum" $config) }}
{{- $pod := include "weft.podBasics" $own | fromYaml }}
{{- $_ = set (unset $pod.securityContext "supplementalGroups") "fsGroupChangePolicy" "OnRootMismatch" -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "weft.storageMetadata" (list . "-storage") | nindent 2 }}
data:
  weft.yaml: |
    {{- $config | nindent 4 }}
---
# Each pod has its name before it is ready, since none gets ready without the others.
apiVersion: v1
kind: Service
metadata:
  {{- include "weft.storageMetadata" (list . "-storage") | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "weft.storageBrokers" . | nindent 4 }}
  ports:
    - name: weft
      port: {{ int .Values.ports.broker }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "weft.storageMetadata" (list . "-storage") | nindent 2 }}
  annotations:
    # Unlike spec.replicas, this outlasts kubectl scale.
    replicas: "{{ int $storage.replicas }}"
spec:
  serviceName: {{ $name }}
  replicas: {{ int $storage.replicas }}
  selector:
    matchLabels:
      {{- include "weft.storageBrokers" . | nindent 6 }}
  # All start together, since a leader takes a majority. An upgrade still replaces one at a time.
  podManagementPolicy: Parallel
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      partition: {{ ternary (int $storage.replicas) 0 $storage.paused }}
  template:
    metadata:
      {{- toYaml $metadata | nindent 6 }}
    spec:
      {{- toYaml $pod | nindent 6 }}
      # Its stores take up to 15 s to close, and the drain 29 s.
      terminationGracePeriodSeconds: 50
      containers:
        - {{ include "weft.storageContainer" $own | indent 10 | trim }}
      volumes:
        - name: config
          configMap:
            name: {{ $name }}
        - name: shared
          emptyDir:
            medium: Memory
        {{- range include "weft.volumes" $own | fromYamlArray }}
        {{- if not .hostPath }}
        - {{ toJson . }}
        {{- end }}
        {{- end }}
  # With no label that an upgrade would change.
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $storage.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ $storage.size }}
{{- if gt (int $storage.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "weft.storageMetadata" (list . "-storage") | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "weft.storageBrokers" . | nindent 6 }}
{{- end }}
{{- end }}
