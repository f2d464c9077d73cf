# Retentio beside an agent, in each of its pods, on one shared PostgreSQL. Needs Kubernetes 1.29 or later.
# Replace both images with your own, and first:
#
#     kubectl create secret generic retentio --from-literal=store='postgres://USER:PASSWORD@HOST/DATABASE'
#
# It listens on the pod's loopback alone, so the agent needs no key until one has been created in the store.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
spec:
  replicas: 2
  selector:
    matchLabels:
      app: agent
  template:
    metadata:
      labels:
        app: agent
    spec:
      terminationGracePeriodSeconds: 60
      initContainers:
        # With this restart policy it is ready before the agent starts, and stops after it.
        - name: retentio
          restartPolicy: Always
          image: retentio:0.1.0
          args: [serve, --listen, "127.0.0.1:7377"]
          env:
            - name: RETENTIO_STORE
              valueFrom:
                secretKeyRef:
                  name: retentio
                  key: store
          # The kubelet cannot reach the pod's loopback, so the probes run inside it.
          startupProbe:
            exec:
              command: [curl, --fail, --silent, "http://127.0.0.1:7377/readyz"]
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 150
          # Not /readyz: a node outlives an outage of the database without a restart.
          livenessProbe:
            exec:
              command: [curl, --fail, --silent, "http://127.0.0.1:7377/healthz"]
            timeoutSeconds: 5
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
            limits:
              memory: 2Gi
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: models
              mountPath: /data
            # Imports, exports and SQLite's large sorts write temporary files.
            - name: scratch
              mountPath: /tmp
      containers:
        - name: agent
          image: your-agent:1.0
          env:
            - name: RETENTIO_URL
              value: http://127.0.0.1:7377
      volumes:
        - name: models
          emptyDir: {}
        - name: scratch
          emptyDir: {}
