apiVersion: v2
name: kwok-grpc-provider
description: A cloud of fake KWOK nodes for the cluster-autoscaler's externalgrpc provider
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
