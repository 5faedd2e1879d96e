{{- /* The declared streams of each partition as a file, and the hook that applies those. */}}
{{- $declared := deepCopy (default dict .Values.partitionStreams) }}
{{- range $partition, $_ := $declared }}
  {{- if not (get (default dict $.Values.storage.partitions) $partition) }}
    {{- fail (printf "partitionStreams has %q, which keeps no streams. Add it to storage.partitions." $partition) }}
  {{- end }}
{{- end }}
{{- with .Values.streams }}{{ $_ := set $declared "default" (deepCopy .) }}{{ end }}
{{- if $declared }}
{{- if not .Values.storage.enabled }}
  {{- fail "Streams are declared, and no broker has a disk. Set storage.enabled=true." }}
{{- end }}
{{- $replicas := int .Values.storage.replicas }}
{{- $steps := list }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "weft.metadata" (list . "-streams") | nindent 2 }}
data:
  {{- range $space := include "weft.spaces" . | fromJsonArray }}
  {{- $file := default "default" $space.name }}
  {{- with get $declared $file }}
  {{- range $name, $stream := . }}
    {{- if not (has (merge $stream (dict "replicas" $replicas) | dig "replicas" 0 | int) (list 1 $replicas)) }}
      {{- fail (printf "The stream %s has %d replicas, and there are %d storage brokers. Give it 1, or leave replicas out." $name (int $stream.replicas) $replicas) }}
    {{- end }}
  {{- end }}
  {{- $steps = append $steps (printf "apply %s ipc://%s" $file $space.dir) }}
  {{ $file }}.yaml: {{ toJson . | toJson }}
  {{- end }}
  {{- end }}
{{- if not (include "weft.storageChange" .) }}
---
{{ include "weft.job" (list . "streams" "post-install,post-upgrade" (include "weft.applyScript" $steps) (printf "%s-streams" (include "weft.name" .))) }}
{{- end }}
{{- end }}

{{- define "weft.applyScript" -}}
# Brokers may still be starting. The status 2 says that waiting will not help.
apply() {
  until weft stream apply "/etc/weft/streams/$1.yaml" --url "$2" --timeout 1m; do
    [ $? != 2 ]
    sleep 3
  done
}
{{ join "\n" . }}
{{- end }}
