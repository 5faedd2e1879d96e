image:
  repository: weft
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Like [{name: my-registry}].
  pullSecrets: []

# What stands under "weft" in the broker's config file, but for names, addresses and TLS, which the chart sets.
# Also: max-message, stall-limit, group-grace, silence-limit, mesh, profile, core, lanes, status-page, peer, replica-log, permissions,
# nats-users, nats-origin, nats-max-payload and partitions. A change within permissions or nats-users restarts no broker.
config:
  memory-budget: 512MiB
  max-clients: 256

# More flags for the broker's JVM.
javaOptions: ""

# The broker's user id. It may do everything, whatever config.permissions says of others.
user: 10001

ports:
  broker: 7400
  http: 7480
  # For NATS clients, like 4222, and for those on WebSocket, like 8222. 0 is off.
  nats: 0
  natsWebsocket: 0

sharedMemory:
  # On a tmpfs of the node. Every container mounts it at this same path.
  path: /dev/shm/weft
  # Clients have this among their supplementalGroups.
  group: 10000
  # An init container, as root with no capability, gives the directory to the group. Turn it off if your nodes do that.
  prepare: true

# Either value turns Open-MX on, and adds NET_RAW. TCP stays, for nodes that share no segment.
openMx:
  # An interface of the nodes. The brokers then use the host's network.
  interface: ""
  # Or a Multus NetworkAttachmentDefinition, as NAME or NAMESPACE/NAME.
  attachment: ""

tls:
  # generated, cert-manager, secret or none.
  source: generated
  # For cert-manager, like {name: weft-ca, kind: ClusterIssuer}. It should sign for this mesh only.
  issuerRef: {}
  # A ConfigMap in this namespace with the CAs to trust, such as trust-manager's Bundle makes. It stands in for the Secret's ca.crt,
  # and cert-manager needs it.
  trustBundle:
    name: ""
    key: ca.crt
  # Certificates whose keys are shut out, and CRLs, in PEM: --set-file tls.revoked=revoked.pem. A change restarts no broker.
  # Empty keeps those in force, and a file that lacks some is refused. To lift one, first delete the ConfigMap weft-revoked.
  revoked: ""
  # For secret: one with ca.crt, tls.crt and tls.key. The certificate needs the DNS name broker.weft.invalid.
  secretName: ""
  # The common name in the brokers' certificate. For secret, say what it is.
  commonName: broker
  # Further DNS names by which NATS clients reach the brokers. With a NATS port, the certificate has the Services' names already.
  hosts: []

# Memory that is not set here is worked out from config, with the shared memory.
resources:
  requests:
    cpu: 250m

# Brokers with disks, in the same mesh, which keep durable streams. They have the image, config and TLS of the others.
storage:
  enabled: false
  # 1, 3 or 5. It cannot go back to 1.
  replicas: 3
  # Of each one's volume. An empty class is the cluster's default. An upgrade can change neither.
  size: 10Gi
  storageClassName: ""
  # No two run where this label of the nodes has the same value. Empty lets them share a node, for a trial.
  spreadBy: kubernetes.io/hostname
  # The partitions that have streams too, like {shop: true}. After adding one, delete all the pods.
  partitions: {}
  # While this is true, an upgrade leaves their pods as they are.
  paused: false
  resources:
    requests:
      cpu: 250m
  nodeSelector:
    kubernetes.io/os: linux
  tolerations: []

# Streams by name, as in the file of "weft stream apply". Each install and upgrade makes them, or gives them these settings, and
# removes none. They have a replica on each storage broker, unless they say otherwise. Like
#   orders: {subjects: [orders.>], max-age: 7d, consumers: {billing: {filter: orders.eu}}}
streams: {}
# The same for each of storage.partitions, like {shop: {carts: {subjects: [carts.>]}}}.
partitionStreams: {}

rollout:
  # How long a stopping broker goes on as before, while the Services stop sending to it.
  preStopSeconds: 5
  # How long a new broker is ready before the next stops, while its clients come back.
  minReadySeconds: 10

podMonitor:
  enabled: false
  interval: 15s
  # A client's certificate that may inspect, in this namespace. Without one, metrics hide the names of clients and subjects.
  secretName: ""
  labels: {}

prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's sidecar.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

# Who may connect, beside the brokers themselves. Each list is the "from" of a rule, and an empty one admits nobody.
networkPolicy:
  enabled: false
  clients:
    - namespaceSelector: {}
      podSelector:
        matchLabels:
          weft-client: "true"
  http:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring

nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}
