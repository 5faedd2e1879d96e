{{- /* Before five storage brokers become three. A stream with one replica does not move, and would go with its broker. */}}
{{- if and .Values.storage.enabled (gt (include "weft.storageBefore" . | int) (int .Values.storage.replicas)) }}
{{ include "weft.job" (list . "shrink" "pre-upgrade" (include "weft.shrinkScript" .)) }}
{{- end }}

{{- define "weft.shrinkScript" -}}
alone=' {{ include "weft.name" . }}-storage-[34](/[a-z0-9-]+)? +1 '
{{- range include "weft.spaces" . | fromJsonArray }}
{{- if or (not .name) (get (default dict $.Values.storage.partitions) .name) }}
streams=$(weft stream list --url ipc://{{ .dir }})
echo "$streams"
if [[ $streams =~ $alone ]]; then
  echo "A stream has its only replica on a storage broker that would go. First run: weft stream edit NAME --replicas 5"
  exit 1
fi
{{- end }}
{{- end }}
{{- end }}
