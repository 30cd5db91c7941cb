# A request, not a lasting resource: kubectl create -f allocation.yaml -o yaml
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  selectors:
    - gameServerState: Ready
      matchLabels:
        agones.dev/fleet: grapnel
      # A draining server has no free places.
      counters:
        players:
          minAvailable: 1
