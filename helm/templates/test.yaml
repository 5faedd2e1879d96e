{{- $urls := list (printf "ipc://%s" .Values.sharedMemory.path) }}
{{- /* With permissions and no TLS, the chart has no identity on a network. */}}
{{- if or (include "weft.tlsSecret" .) (not (hasKey .Values.config "permissions")) }}
  {{- $urls = concat $urls (list (include "weft.url" (list . "-local")) (include "weft.url" (list . ""))) }}
{{- end -}}
# Answers through shared memory, and asks by each way that a client has.
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "weft.name" . }}-test
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "weft.selector" (list . "test") | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "weft.podBasics" . | nindent 2 }}
  restartPolicy: Never
  activeDeadlineSeconds: 240
  containers:
    - name: test
      {{- include "weft.image" . | nindent 6 }}
      command:
        - bash
        - -ec
        - |
          subject=weft-test.$RANDOM$RANDOM
          exec 3< <(weft reply "$subject" --echo 2>&1)
          read -r state <&3
          echo "$state"
          [ "$state" = subscribed ]
          for url in {{ join " " $urls }}; do
            [ "$(weft request "$subject" hello --url "$url")" = hello ]
            echo "answered through $url"
          done
          weft peers
      env:
        {{- include "weft.env" . | nindent 8 }}
      securityContext:
        {{- include "weft.confinement" list | nindent 8 }}
      resources:
        requests: {cpu: 100m, memory: 256Mi}
        limits: {memory: 256Mi}
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts:
        {{- include "weft.mounts" . | nindent 8 }}
  volumes:
    {{- include "weft.volumes" . | nindent 4 }}
