{{/* The storage brokers. Their parts are the other brokers', made from changed values. */}}

{{- define "weft.storageBrokers" -}}
{{ include "weft.selector" (list . "storage") }}
{{- end }}

{{/* Takes (list $ ENDING). */}}
{{- define "weft.storageMetadata" -}}
{{- $metadata := include "weft.metadata" . | fromYaml }}
{{- $_ := set $metadata.labels "app.kubernetes.io/component" "storage" }}
{{- toYaml $metadata }}
{{- end }}

{{/* The values as they are for a storage broker, as JSON. Its shared memory is its own, and it has the pod network alone. */}}
{{- define "weft.storageValues" -}}
{{- $values := deepCopy .Values }}
{{- $storage := .Values.storage }}
{{- $_ := set $values "openMx" (dict "interface" "" "attachment" "") }}
{{- $_ = set $values.sharedMemory "path" "/dev/shm/weft" }}
{{- $_ = set $values "config" (set (omit $values.config "core" "profile" "nats-users" "nats-origin" "nats-max-payload") "max-clients" 16) }}
{{- $_ = set $values "ports" (pick $values.ports "broker" "http") }}
{{- range $name, $partition := $values.config.partitions }}
  {{- $kept := omit $partition "dir" "nats-port" "nats-websocket-port" "nats-users" "nats-origin" }}
  {{- $_ = set $values.config.partitions $name (set $kept "max-clients" 16) }}
{{- end }}
{{- range list "resources" "nodeSelector" "tolerations" }}{{ $_ = set $values . (get $storage .) }}{{ end }}
{{- $_ = set $values "affinity" dict }}
{{- with $storage.spreadBy }}
  {{- $term := dict "topologyKey" . "labelSelector" (dict "matchLabels" (include "weft.storageBrokers" $ | fromYaml)) }}
  {{- $_ = set $values.affinity "podAntiAffinity" (dict "requiredDuringSchedulingIgnoredDuringExecution" (list $term)) }}
{{- end }}
{{- toJson $values }}
{{- end }}

{{- define "weft.storageConfig" -}}
{{- $config := (include "weft.config" . | fromYaml).weft }}
{{- $storage := .Values.storage }}
{{- $name := printf "%s-storage" (include "weft.name" .) }}
{{- $_ := set (unset $config "group") "data" "/var/lib/weft/default" }}
{{- range $config.partitions }}{{ $_ = unset . "group" }}{{ end }}
{{- range $partition := keys (default dict $storage.partitions) }}
  {{- $_ = set (get $config.partitions $partition) "data" (printf "/var/lib/weft/%s" $partition) }}
  {{- if gt (int $storage.replicas) 1 }}{{ $_ = set (get $config.partitions $partition) "replicated" true }}{{ end }}
{{- end }}
{{- if gt (int $storage.replicas) 1 }}
  {{- $replicas := list }}
  {{- range until (int $storage.replicas) }}
    {{- $replicas = append $replicas (printf "%s-%d" $name .) }}
  {{- end }}
  {{- $_ = set $config "replica" $replicas }}
{{- end }}
{{- toYaml (dict "weft" $config) }}
{{- end }}

{{- define "weft.storageContainer" -}}
{{- $container := include "weft.brokerContainer" . | fromYaml }}
{{- range $container.env }}
  {{- if eq .name "WEFT_NAME" }}{{ $_ := set .valueFrom.fieldRef "fieldPath" "metadata.name" }}{{ end }}
{{- end }}
{{- /* Unlike readiness, this waits until the replica has caught up, and so does the next pod's turn. */}}
{{- $_ := set $container.readinessProbe.httpGet "path" "/actuator/health" }}
{{- /* No Service leads clients here. */}}
{{- $_ = unset $container "lifecycle" }}
{{- $mounts := list (dict "name" "data" "mountPath" "/var/lib/weft") (dict "name" "shared" "mountPath" "/dev/shm") }}
{{- range $container.volumeMounts }}
  {{- if not (hasPrefix "shared-" .name) }}{{ $mounts = append $mounts . }}{{ end }}
{{- end }}
{{- toYaml (set $container "volumeMounts" $mounts) }}
{{- end }}

{{- define "weft.storageChecks" -}}
{{- $name := printf "%s-storage" (include "weft.name" .) }}
{{- if gt (len $name) 52 }}
  {{- fail (printf "The name %s is too long for a StatefulSet. Shorten the release's name by %d." $name (sub (len $name) 52)) }}
{{- end }}
{{- range $partition, $_ := .Values.storage.partitions }}
  {{- if not (dig "partitions" $partition "port" 0 $.Values.config) }}
    {{- fail (printf "storage.partitions has %q, which needs config.partitions.%s with a port. Add that." $partition $partition) }}
  {{- end }}
{{- end }}
{{- $before := include "weft.storageBefore" . | int }}
{{- $after := int .Values.storage.replicas }}
{{- if and (gt $before 1) (eq $after 1) }}
  {{- fail (printf "There are %d storage brokers, and one alone is no majority of those. Keep storage.replicas at 3 or 5, or back the streams up and restore them in a new release." $before) }}
{{- end }}
{{- if and (eq $before 3) (eq $after 5) }}
  {{- range list 3 4 }}
    {{- if lookup "v1" "PersistentVolumeClaim" $.Release.Namespace (printf "data-%s-%d" $name .) }}
      {{- fail (printf "The claim data-%s-%d is left from a storage broker that was removed, and a new one must start empty. Delete it first." $name .) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}

{{/* How many there are before this upgrade, or 0. */}}
{{- define "weft.storageBefore" -}}
{{ dig "metadata" "annotations" "replicas" "0" (lookup "apps/v1" "StatefulSet" .Release.Namespace (printf "%s-storage" (include "weft.name" .))) }}
{{- end }}

{{/*
Why declared streams must wait for the next upgrade, or else empty. No stream can have either number of replicas while that changes, and
the pods of a new partition's replicas get ready only when all have been deleted.
*/}}
{{- define "weft.storageChange" -}}
{{- $before := include "weft.storageBefore" . | int }}
{{- $file := dig "data" "weft.yaml" "" (lookup "v1" "ConfigMap" .Release.Namespace (printf "%s-storage" (include "weft.name" .))) }}
{{- $added := list }}
{{- range $partition, $_ := .Values.storage.partitions }}
  {{- if not (dig "weft" "partitions" $partition "data" "" (fromYaml $file)) }}{{ $added = append $added $partition }}{{ end }}
{{- end }}
{{- if not (has $before (list 0 (int .Values.storage.replicas))) }}The number of storage brokers changes
{{- else if and (gt $before 1) $added }}storage.partitions gains {{ join " and " $added }}
{{- end }}
{{- end }}
