ports: {nats: 4222, natsWebsocket: 8222}
tls: {hosts: [nats.shop.example]}
networkPolicy: {enabled: true}
storage: {enabled: true}
config:
  nats-origin: [https://shop.example]
  nats-users:
    - {name: billing, password: $2a$10$SQV9ObNJ0Q30YJyl.KS9yeSVzFivMvjLc22JD3q9B2iXOwsCFy7IS}
  permissions:
    - {identity: 'nats:billing', publish: {allow: [invoices.>]}}
  partitions:
    shop:
      group: 2001
      nats-port: 4223
      nats-users:
        - {name: till, token: $2a$10$SQV9ObNJ0Q30YJyl.KS9yeSVzFivMvjLc22JD3q9B2iXOwsCFy7IS}
