apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "weft.metadata" (list . "") | nindent 2 }}
data:
  weft.yaml: |
    {{- include "weft.config" . | nindent 4 }}
