{{/* The parts of a pod that runs Weft's image. */}}

{{/* What every such pod has: its nodes, its user and groups, and no credentials for Kubernetes. */}}
{{- define "weft.podBasics" -}}
{{- $groups := list }}
{{- range include "weft.spaces" . | fromJsonArray }}{{ $groups = append $groups (int .group) }}{{ end -}}
automountServiceAccountToken: false
# The variables of a Service named weft would look like settings.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ int .Values.user }}
  runAsGroup: {{ int .Values.user }}
  fsGroup: {{ int .Values.user }}
  supplementalGroups: {{ uniq $groups | toJson }}
  seccompProfile:
    type: RuntimeDefault
{{- range $key, $value := pick .Values "nodeSelector" "tolerations" "affinity" "priorityClassName" | merge (dict "imagePullSecrets" .Values.image.pullSecrets) }}
{{- if $value }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{- define "weft.image" -}}
image: {{ printf "%s:%s" .Values.image.repository (default .Chart.AppVersion .Values.image.tag) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{/* A container's securityContext. Takes the capabilities to add. */}}
{{- define "weft.confinement" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
  {{- with . }}
  add: {{ toJson . }}
  {{- end }}
{{- end }}

{{/* With these, the weft command in the container finds the node's broker and the certificates. */}}
{{- define "weft.env" -}}
- name: WEFT_URL
  value: ipc://{{ .Values.sharedMemory.path }}
{{- if include "weft.tlsSecret" . }}
- name: WEFT_TLS_DIR
  value: /etc/weft/tls
{{- end }}
{{- end }}

{{- define "weft.sharedMounts" -}}
{{- range $i, $space := include "weft.spaces" . | fromJsonArray }}
- name: shared-{{ $i }}
  mountPath: {{ $space.dir }}
{{- end }}
{{- end }}

{{- define "weft.mounts" -}}
- name: tmp
  mountPath: /tmp
{{- if include "weft.tlsSecret" . }}
- name: tls
  mountPath: /etc/weft/tls
  readOnly: true
{{- end }}
{{- include "weft.sharedMounts" . }}
{{- end }}

{{- define "weft.volumes" -}}
- name: tmp
  emptyDir:
    sizeLimit: 64Mi
{{- with include "weft.tlsSecret" . }}
- name: tls
  projected:
    defaultMode: 288 # 0440
    sources:
      - secret:
          name: {{ quote . }}
      {{- with include "weft.trustBundle" $ | fromJson }}
          items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
      - configMap:
          name: {{ quote .name }}
          items: [{key: {{ quote .key }}, path: ca.crt}]
      {{- end }}
      - configMap:
          name: {{ include "weft.name" $ }}-revoked
{{- end }}
{{- range $i, $space := include "weft.spaces" . | fromJsonArray }}
- name: shared-{{ $i }}
  hostPath:
    path: {{ $space.dir }}
    type: DirectoryOrCreate
{{- end }}
{{- end }}
