{{/* The parts of a broker's pod. */}}

{{- define "weft.brokerMetadata" -}}
{{- $annotations := dict "checksum/config" (include "weft.config" . | include "weft.checksum") }}
{{- with .Values.openMx.attachment }}
  {{- $_ := set $annotations "k8s.v1.cni.cncf.io/networks" (printf "%s@%s" . (include "weft.interface" $)) }}
{{- end -}}
labels:
  {{- merge (include "weft.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 2 }}
annotations:
  {{- merge $annotations .Values.podAnnotations | toYaml | nindent 2 }}
{{- end }}

{{/* Kubelet makes each directory root's. Its owner needs no capability to give it to a group that it is in. */}}
{{- define "weft.prepareContainer" -}}
name: prepare
{{ include "weft.image" . }}
command:
  - sh
  - -ec
  - |
    {{- range include "weft.spaces" . | fromJsonArray }}
    chgrp {{ int .group }} {{ .dir }}
    chmod 2770 {{ .dir }}
    {{- end }}
securityContext:
  runAsNonRoot: false
  runAsUser: 0
  {{- include "weft.confinement" list | nindent 2 }}
resources:
  {{- include "weft.resources" . | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  {{- include "weft.sharedMounts" . | trim | nindent 2 }}
{{- end }}

{{/* The broker's TCP ports, as a JSON object by name. */}}
{{- define "weft.ports" -}}
{{- $ports := dict }}
{{- range $space := include "weft.spaces" . | fromJsonArray }}
  {{- range $key, $name := dict "port" "weft" "nats-port" "nats" "nats-websocket-port" "nats-ws" }}
    {{- with get $space $key }}{{ $_ := set $ports (ternary (printf "%s-%d" $name (int .)) $name (ne $space.name "")) . }}{{ end }}
  {{- end }}
{{- end }}
{{- toJson $ports }}
{{- end }}

{{- define "weft.brokerContainer" -}}
name: broker
{{ include "weft.image" . }}
args: [broker]
# Variables and no flags, so that weft doctor finds the same settings.
env:
  - name: WEFT_CONFIG
    value: /etc/weft/config/weft.yaml
  - name: WEFT_NAME
    valueFrom:
      fieldRef:
        fieldPath: spec.nodeName
  - name: WEFT_JAVA_OPTS
    value: {{ printf "-Xmx%dm %s" (int (include "weft.memory" . | fromJson).heap) .Values.javaOptions | trim | quote }}
  {{- include "weft.env" . | nindent 2 }}
ports:
  - name: http
    containerPort: {{ int .Values.ports.http }}
  {{- range $name, $port := include "weft.ports" . | fromJson }}
  - name: {{ $name }}
    containerPort: {{ int $port }}
  {{- end }}
startupProbe:
  httpGet: {path: /actuator/health/liveness, port: http}
  periodSeconds: 1
  timeoutSeconds: 3
  failureThreshold: 120
readinessProbe:
  httpGet: {path: /actuator/health/readiness, port: http}
  periodSeconds: 2
  timeoutSeconds: 3
livenessProbe:
  httpGet: {path: /actuator/health/liveness, port: http}
  periodSeconds: 10
  timeoutSeconds: 5
lifecycle:
  preStop:
    exec:
      command: [sleep, "{{ int .Values.rollout.preStopSeconds }}"]
securityContext:
  {{- include "weft.confinement" (ternary list (list "NET_RAW") (empty (include "weft.interface" .))) | nindent 2 }}
resources:
  {{- include "weft.resources" . | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  - name: config
    mountPath: /etc/weft/config
    readOnly: true
  {{- include "weft.mounts" . | nindent 2 }}
{{- end }}
