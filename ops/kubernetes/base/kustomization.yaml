apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/name: fnd}
    includeSelectors: true
resources:
  - metrics.yaml
  - migrate.yaml
  - plumbing.yaml
  - stages.yaml
  - web.yaml
configMapGenerator:
  # Its name gets a hash of its content, so a changed setting restarts the pods.
  - name: fnd-settings
    literals:
      - FND_KAFKA_POSTS_TOPIC=fnd.posts
      - FND_KAFKA_VERDICTS_TOPIC=fnd.verdicts
patches:
  - path: every-pod.yaml
    target: {kind: Deployment|Job}
  - path: every-process.yaml
    target: {kind: Deployment}
  - path: every-stage.yaml
    target: {kind: Deployment, labelSelector: "app.kubernetes.io/component in (run, web)"}
