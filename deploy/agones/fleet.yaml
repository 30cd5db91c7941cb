apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: grapnel
spec:
  replicas: 2
  scheduling: Packed
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: UDP
          containerPort: 7777
        - name: web
          portPolicy: Dynamic
          protocol: TCPUDP # one public number for both, as WebTransport needs
          containerPort: 7780
      # The default, Never, blocks node drains. On SIGTERM the server lets its match finish.
      eviction:
        safe: Always
      health:
        initialDelaySeconds: 30 # pings begin once the level has loaded
        periodSeconds: 5
        failureThreshold: 3
      counters:
        players:
          count: 0
          capacity: 64 # the server sets this to its own
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "7790"
        spec:
          # Or a Service named grapnel would set GRAPNEL_PORT.
          enableServiceLinks: false
          # At least 10 s more than GRAPNEL_AGONES_GRACE.
          terminationGracePeriodSeconds: 310
          securityContext:
            fsGroup: 10001
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: grapnel
              image: registry.example.com/grapnel:0.1.0
              args: ["--agones"]
              env:
                - name: GRAPNEL_AGONES_GRACE
                  value: "300"
                - name: GRAPNEL_LOG_FORMAT
                  value: json
                # To admit only those whom your backend has sent:
                # - name: GRAPNEL_REQUIRE_TOKEN
                #   value: "true"
                # - name: GRAPNEL_TOKEN_KEY
                #   value: its public key
              # No limit on CPU, since throttling stalls ticks.
              resources:
                requests:
                  cpu: 500m
                  memory: 256Mi
                limits:
                  memory: 1Gi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - name: data
                  mountPath: /var/lib/grapnel
          volumes:
            - name: data
              emptyDir: {}
