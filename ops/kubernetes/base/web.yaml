# The API and the pages. Probes and scrapes use port 9464, which the Service leaves out.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fnd-web
  labels: {app.kubernetes.io/component: web}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: web}
  template:
    metadata:
      labels: {app.kubernetes.io/component: web}
    spec:
      containers:
        - name: fnd
          command: [fnd, serve, --host, 0.0.0.0]
          ports:
            - {name: web, containerPort: 8000}
          envFrom:
            - configMapRef: {name: fnd-settings}
          resources:
            requests: {cpu: "1", memory: 1536Mi}
            limits: {memory: 3Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: fnd-web
spec:
  selector:
    app.kubernetes.io/component: web
  ports:
    - {name: http, port: 80, targetPort: web}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fnd-web
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: web}
