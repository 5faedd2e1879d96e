{{/* A hook that runs a script as a client of its node's broker. Takes (list $ NAME HOOKS SCRIPT), and perhaps a ConfigMap for /etc/weft/NAME. */}}
{{- define "weft.job" -}}
{{- $root := first . }}
{{- $name := index . 1 }}
{{- $files := index (append . "") 4 -}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "weft.name" $root }}-{{ $name }}
  namespace: {{ quote $root.Release.Namespace }}
  labels:
    {{- include "weft.selector" (list $root $name) | nindent 4 }}
  annotations:
    helm.sh/hook: {{ index . 2 }}
    helm.sh/hook-delete-policy: before-hook-creation
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 900
  template:
    metadata:
      labels:
        {{- include "weft.selector" (list $root $name) | nindent 8 }}
    spec:
      {{- include "weft.podBasics" $root | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: {{ $name }}
          {{- include "weft.image" $root | nindent 10 }}
          command:
            - bash
            - -ec
            - |
              {{- index . 3 | nindent 14 }}
          securityContext:
            {{- include "weft.confinement" list | nindent 12 }}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 256Mi}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- include "weft.sharedMounts" $root | trim | nindent 12 }}
            {{- if $files }}
            - {name: files, mountPath: /etc/weft/{{ $name }}, readOnly: true}
            {{- end }}
      volumes:
        {{- range include "weft.volumes" $root | fromYamlArray }}
        {{- if ne .name "tls" }}
        - {{ toJson . }}
        {{- end }}
        {{- end }}
        {{- with $files }}
        - {name: files, configMap: {name: {{ . }}}}
        {{- end }}
{{- end }}
