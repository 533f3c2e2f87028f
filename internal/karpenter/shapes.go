package karpenter

import "github.com/ekskit/ekskit/internal/values"

// These follow the CRDs of 1.14.1, with the keys that the documentation of 1.15 adds.
const (
	// NodePoolShape is the spec of a NodePool.
	NodePoolShape values.Shape = `
weight: number
replicas: number
limits: {'*'}
disruption:
  consolidateAfter: text
  consolidationPolicy: text
  budgets: [{nodes: text, schedule: text, duration: text, reasons: [text]}]
template:
  metadata: {labels: {'*': text}, annotations: {'*': text}}
  spec:
    expireAfter: text
    terminationGracePeriod: text
    nodeClassRef: {group: text, kind: text, name: text}
    requirements: [{key: text, operator: text, values: [text], minValues: number}]
    taints: [{key: text, value: text, effect: text, timeAdded}]
    startupTaints: [{key: text, value: text, effect: text, timeAdded}]`

	nodeClassShape values.Shape = `
amiFamily: text
amiSelectorTerms: [{alias: text, id: text, name: text, owner: text, ssmParameter: text, tags: {'*': text}}]
associatePublicIPAddress: boolean
blockDeviceMappings:
- deviceName: text
  rootVolume: boolean
  ebs: {
    deleteOnTermination: boolean, encrypted: boolean, iops: number, kmsKeyID: text, snapshotID: text, throughput: number,
    volumeInitializationRate: number, volumeSize: text, volumeType: text}
capacityReservationSelectorTerms:
connectionTracking:
context: text
cpuOptions:
detailedMonitoring: boolean
enclaveOptions:
instanceProfile: text
instanceStorePolicy: text
ipPrefixCount: number
metadataOptions: {httpEndpoint: text, httpProtocolIPv6: text, httpPutResponseHopLimit: number, httpTokens: text}
networkInterfaces:
placementGroupSelector:
role: text
securityGroupSelectorTerms: [{id: text, name: text, tags: {'*': text}}]
subnetSelectorTerms: [{id: text, tags: {'*': text}}]
tags: {'*': text}
userData: text
kubelet: `

	kubeletShape values.Shape = `{
  clusterDNS: [text], cpuCFSQuota: boolean, evictionHard: {'*': text}, evictionMaxPodGracePeriod: number,
  evictionSoft: {'*': text}, evictionSoftGracePeriod: {'*': text}, imageGCHighThresholdPercent: number,
  imageGCLowThresholdPercent: number, kubeReserved: {'*': text}, maxPods: number, podsPerCore: number,
  systemReserved: {'*': text}}`
)

// NodeClassShape is the spec of an EC2NodeClass. From 1.15, its kubelet section takes any key.
func (v Version) NodeClassShape() values.Shape {
	if v.AtLeast("1.15") {
		return nodeClassShape
	}
	return nodeClassShape + kubeletShape
}
