{{/* A size such as 64MiB or 2Gi, in MiB. */}}
{{- define "weft.mib" -}}
{{ mul (regexFind "^[0-9]+" .) (ternary 1024 1 (contains "G" .)) }}
{{- end }}

{{/*
The broker's heap and its total in MiB, as JSON. The broker touches the shared memory first, so it is charged for it:
1.5 MiB for each client on its node, of which it takes 1,024 at most, a sixteenth of the budget for lanes, and 48 MiB while
it starts. Large messages, which may be half of a budget, take whole regions of the heap, and so up to twice their size.
Each of .stores has buffers of its own, in both.
*/}}
{{- define "weft.memory" -}}
{{- $budget := 0 }}
{{- $stores := int .stores }}
{{- $shared := mul 128 $stores }}
{{- range include "weft.spaces" . | fromJsonArray }}
  {{- $own := include "weft.mib" (get . "memory-budget") }}
  {{- $budget = add $budget $own }}
  {{- $shared = add $shared 48 (div $own 16) (div (mul 3 (min 1024 (int (get . "max-clients")))) 2) }}
{{- end }}
{{- $heap := add 64 (mul 256 $stores) (div (mul 3 $budget) 2) }}
{{- /* The JVM's own memory, and a second JVM for kubectl exec. */}}
{{- toJson (dict "heap" $heap "total" (add $shared 384 $heap)) }}
{{- end }}

{{- define "weft.resources" -}}
{{- $memory := include "weft.memory" . | fromJson }}
{{- with dig "limits" "memory" "" .Values.resources }}
  {{- if lt (include "weft.mib" . | int) (int $memory.total) }}
    {{- fail (printf "%sresources.limits.memory is %s, and the heap, the JVM and the shared memory need %dMi. Raise it, leave it out, or lower config.memory-budget or config.max-clients." (ternary "storage." "" (hasKey $ "stores")) . (int $memory.total)) }}
  {{- end }}
{{- end }}
{{- $request := dig "requests" "memory" (printf "%dMi" (int $memory.total)) .Values.resources }}
{{- $limit := printf "%dMi" (max $memory.total (include "weft.mib" $request)) }}
{{- toYaml (merge (deepCopy .Values.resources) (dict "requests" (dict "memory" $request) "limits" (dict "memory" $limit))) }}
{{- end }}
