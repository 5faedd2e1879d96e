config:
  permissions:
    - identity: [cert:billing, cert:pricing]
      publish: {allow: [invoices.>]}
      subscribe: {allow: [orders.>, price]}
  partitions:
    shop:
      group: 2001
      port: 7401
      permissions:
        - identity: user:2001
          subscribe: {allow: [price]}
          hold: false
