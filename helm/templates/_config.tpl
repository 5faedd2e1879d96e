{{/* The main broker and each partition, with the defaults filled in, as a JSON array. */}}
{{- define "weft.spaces" -}}
{{- $memory := .Values.sharedMemory }}
{{- $main := dict "name" "" "dir" $memory.path "group" $memory.group "port" .Values.ports.broker }}
{{- $main = merge $main (pick .Values.config "memory-budget" "max-clients" "nats-users") }}
{{- with .Values.ports.nats }}{{ $_ := set $main "nats-port" . }}{{ end }}
{{- with .Values.ports.natsWebsocket }}{{ $_ := set $main "nats-websocket-port" . }}{{ end }}
{{- $spaces := list $main }}
{{- range $name, $given := .Values.config.partitions }}
  {{- $defaults := dict "name" $name "dir" (printf "%s-%s" $memory.path $name) "memory-budget" "64MiB" "max-clients" 32 }}
  {{- $spaces = append $spaces (merge (deepCopy $given) $defaults) }}
{{- end }}
{{- toJson $spaces }}
{{- end }}

{{/* Gives everything to the chart's own identities, unless they are named already. Takes (list PERMISSIONS IDENTITIES). */}}
{{- define "weft.permissions" -}}
{{- $permissions := first . }}
{{- $own := last . }}
{{- $named := list }}
{{- range $permissions }}
  {{- range ternary (list .identity) .identity (kindIs "string" .identity) }}
    {{- if has . $named }}{{ fail (printf "%q is named twice in one list of permissions. Keep it in one of them." .) }}{{ end }}
    {{- $named = append $named . }}
    {{- $own = without $own . }}
  {{- end }}
{{- end }}
{{- if $own }}
  {{- $all := dict "allow" (list ">") }}
  {{- $permissions = append $permissions (dict "identity" $own "publish" $all "subscribe" $all "inspect" true "disconnect" true "manage-streams" (list "*")) }}
{{- end }}
{{- toJson $permissions }}
{{- end }}

{{/* Takes a config file. A running broker follows its permissions and users, so only whether it has any counts. */}}
{{- define "weft.checksum" -}}
{{- $config := (fromYaml .).weft }}
{{- range $space := append (values (default dict $config.partitions)) $config }}
  {{- range $key, $_ := pick $space "permissions" "nats-users" }}{{ $_ = set $space $key true }}{{ end }}
{{- end }}
{{- toYaml $config | sha256sum }}
{{- end }}

{{/* The broker's config file. */}}
{{- define "weft.config" -}}
{{- $config := deepCopy .Values.config }}
{{- $user := printf "user:%d" (int .Values.user) }}
{{- $own := list $user }}
{{- $_ := set $config "dir" .Values.sharedMemory.path }}
{{- $_ = set $config "group" .Values.sharedMemory.group }}
{{- $_ = set $config "http" (printf "0.0.0.0:%d" (int .Values.ports.http)) }}
{{- $_ = set $config "listen" (list (printf "tcp://0.0.0.0:%d" (int .Values.ports.broker))) }}
{{- $_ = set $config "peer" (prepend (default list $config.peer) (include "weft.url" (list . "-peers"))) }}
{{- if .Values.storage.enabled }}{{ $_ = set $config "peer" (append $config.peer (include "weft.url" (list . "-storage"))) }}{{ end }}
{{- with include "weft.interface" . }}{{ $_ = set $config "interface" (list .) }}{{ end }}
{{- with .Values.ports.nats }}{{ $_ = set $config "nats" (printf "0.0.0.0:%d" (int .)) }}{{ end }}
{{- with .Values.ports.natsWebsocket }}{{ $_ = set $config "nats-websocket" (printf "0.0.0.0:%d" (int .)) }}{{ end }}
{{- /* A pod's address is in no certificate, and ends with the pod. */}}
{{- with or .Values.ports.nats .Values.ports.natsWebsocket }}
  {{- $_ = set $config "nats-advertise" (printf "%s.%s.svc:%d" (include "weft.name" $) $.Release.Namespace (int .)) }}
{{- end }}
{{- if include "weft.tlsSecret" . }}
  {{- $own = append $own (printf "cert:%s" .Values.tls.commonName) }}
{{- else }}
  {{- $_ = set $config "insecure" true }}
{{- end }}
{{- if hasKey $config "permissions" }}
  {{- $_ = set $config "permissions" (include "weft.permissions" (list $config.permissions $own) | fromJsonArray) }}
{{- end }}
{{- range rest (include "weft.spaces" . | fromJsonArray) }}
  {{- if hasKey . "permissions" }}
    {{- $_ = set . "permissions" (include "weft.permissions" (list .permissions (list $user)) | fromJsonArray) }}
  {{- end }}
  {{- $_ = set $config.partitions .name (omit . "name") }}
{{- end }}
{{- toYaml (dict "weft" $config) }}
{{- end }}
