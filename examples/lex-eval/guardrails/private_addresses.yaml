name: private_addresses
type: pattern
phase: after
patterns:
  - '\b192\.168\.\d+\.\d+'
  - internal use only
