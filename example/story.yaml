title: A banner is published, and taken down
controllers: [banners]

objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: public}}
  - {apiVersion: example.com/v1, kind: Banner, metadata: {name: sale, namespace: shop}, spec: {text: Half price}}

steps:
  - expect:
      ConfigMap public/shop.sale: {data: {text: Half price}}
  - delete: Banner shop/sale
  - expect:
      Banner shop/sale: absent
      ConfigMap public/shop.sale: absent
