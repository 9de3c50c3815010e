# kubectl apply -k docker, once the image is in your registry and the secret `afterstate` exists.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [kubernetes.yaml]
configMapGenerator:
  - name: proxy
    files: [haproxy.cfg]
images:
  - name: afterstate
    newName: registry.example.com/afterstate
