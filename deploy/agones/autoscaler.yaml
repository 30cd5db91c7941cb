apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: grapnel
spec:
  fleetName: grapnel
  policy:
    type: Buffer
    buffer:
      bufferSize: 2 # servers kept ready
      minReplicas: 2
      maxReplicas: 50
