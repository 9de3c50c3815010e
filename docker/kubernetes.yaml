# Three replicas behind HAProxy, in the namespace that it is applied to. A StatefulSet gives each pod the fixed name
# that its session ids carry and that haproxy.cfg lists.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: replica
spec:
  replicas: 3
  serviceName: replicas
  # Time for the proxies to find a new pod's address before the next one drains.
  minReadySeconds: 40
  selector:
    matchLabels: { app: afterstate-replica }
  template:
    metadata:
      labels: { app: afterstate-replica }
    spec:
      terminationGracePeriodSeconds: 330
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: afterstate
          image: afterstate
          # AFTERSTATE_TOKEN, and any other variable of `serve`.
          envFrom:
            - secretRef: { name: afterstate }
          env:
            - name: AFTERSTATE_REPLICA
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            - { name: AFTERSTATE_ALLOW_ANONYMOUS, value: "false" }
            - { name: AFTERSTATE_DRAIN_SECONDS, value: "300" }
            - { name: AFTERSTATE_LOAD_PORT, value: "8002" }
            - { name: AFTERSTATE_AGENT_URL, value: "http://afterstate:8001" }
            - name: AFTERSTATE_PEERS
              value: http://replica-0.replicas:8000,http://replica-1.replicas:8000,http://replica-2.replicas:8000
          ports:
            - { name: http, containerPort: 8000 }
            - { name: load, containerPort: 8002 }
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 25
          livenessProbe:
            httpGet: { path: /health, port: http }
            timeoutSeconds: 20
            failureThreshold: 6
          resources:
            requests: { cpu: "1", memory: 1Gi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: replicas
spec:
  clusterIP: None
  # A draining pod is unready, and its sessions must still find it.
  publishNotReadyAddresses: true
  selector: { app: afterstate-replica }
  ports:
    - { name: http, port: 8000 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: replicas
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: afterstate-replica }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: proxy
spec:
  # A proxy keeps no state: any of them can route any request.
  replicas: 2
  selector:
    matchLabels: { app: afterstate-proxy }
  template:
    metadata:
      labels: { app: afterstate-proxy }
    spec:
      terminationGracePeriodSeconds: 330
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: haproxy
          image: haproxy:2.6
          # HAProxy's resolver has no search domains.
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: { fieldPath: metadata.namespace }
            - { name: REPLICA_0, value: replica-0.replicas.$(NAMESPACE).svc.cluster.local }
            - { name: REPLICA_1, value: replica-1.replicas.$(NAMESPACE).svc.cluster.local }
            - { name: REPLICA_2, value: replica-2.replicas.$(NAMESPACE).svc.cluster.local }
          ports:
            - { name: harnesses, containerPort: 8000 }
            - { name: agents, containerPort: 8001 }
          readinessProbe:
            tcpSocket: { port: harnesses }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
          securityContext:
            runAsNonRoot: true
            runAsUser: 99
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: config, mountPath: /usr/local/etc/haproxy }
      volumes:
        - name: config
          configMap: { name: proxy }
---
apiVersion: v1
kind: Service
metadata:
  name: afterstate
spec:
  selector: { app: afterstate-proxy }
  ports:
    - { name: harnesses, port: 8000 }
    - { name: agents, port: 8001 }
