{{- /* Any broker; the broker of the client's node; and all of them, ready or not, for the brokers to find each other. */}}
{{- range $ending, $spec := dict "" dict "-local" (dict "internalTrafficPolicy" "Local") "-peers" (dict "clusterIP" "None" "publishNotReadyAddresses" true) }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "weft.metadata" (list $ $ending) | nindent 2 }}
spec:
  {{- with $spec }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  selector:
    {{- include "weft.brokers" $ | nindent 4 }}
  ports:
    {{- range $name, $port := include "weft.ports" $ | fromJson }}
    - name: {{ $name }}
      port: {{ int $port }}
      targetPort: {{ $name }}
    {{- end }}
{{- end }}
