# A client over TCP, which a namespace with the restricted Pod Security level admits.
# First: helm/add-client billing NAMESPACE
apiVersion: apps/v1
kind: Deployment
metadata:
  name: billing
spec:
  selector:
    matchLabels: {app: billing}
  template:
    metadata:
      labels: {app: billing, weft-client: "true"}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 2002
        runAsGroup: 2002
        fsGroup: 2002
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: billing
          image: weft:0.1.0-SNAPSHOT # Your service goes here.
          args: [sub, "orders.>"]
          env:
            - name: WEFT_URL # The second is for the time in which this node's broker is replaced.
              value: tcp://weft-local.weft.svc:7400,tcp://weft.weft.svc:7400
            - name: WEFT_TLS_DIR
              value: /etc/weft/tls
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 50m, memory: 384Mi}
            limits: {memory: 384Mi}
          volumeMounts:
            - {name: tls, mountPath: /etc/weft/tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: weft-billing, defaultMode: 0440}
