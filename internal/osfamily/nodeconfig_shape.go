package osfamily

import "github.com/ekskit/ekskit/internal/values"

// nodeConfigShape follows awslabs/amazon-eks-ami v20260724. nodeadm drops a key that it does not know without a word,
// and discards the whole user data for a value of the wrong type.
const nodeConfigShape values.Shape = `
apiVersion:
kind:
metadata:
spec:
  cluster: {name: text, apiServerEndpoint: text, certificateAuthority: text, cidr: text, id: text, enableOutpost: boolean}
  containerd: {config: text, baseRuntimeSpec: {'*'}}
  featureGates: {'*': boolean}
  instance:
    localStorage: {strategy: text, mountPath: text, disabledMounts: [text]}
    environment: {'*': {'*': text}}
    network: {nameservers: [text], domains: [text]}
  kubelet:
    flags: [text]
    maxPodsExpression: text
    config: ` + kubeletShape

// kubeletShape is KubeletConfiguration as of Kubernetes 1.37. kubelet exits on a value of the wrong type.
const kubeletShape = `{
      apiVersion, kind, address: text, allowedUnsafeSysctls: [text], authentication, authorization,
      cgroupDriver: text, cgroupRoot: text, cgroupsPerQOS: boolean, clusterDNS: [text], clusterDomain: text,
      configMapAndSecretChangeDetectionStrategy, containerLogMaxFiles: number, containerLogMaxSize: text,
      containerLogMaxWorkers: number, containerLogMonitorInterval: text, containerRuntimeEndpoint: text,
      contentType: text, cpuCFSQuota: boolean, cpuCFSQuotaPeriod: text, cpuManagerPolicy: text,
      cpuManagerPolicyOptions: {'*': text}, cpuManagerReconcilePeriod: text, crashLoopBackOff,
      defaultPodSysctls: {'*': text}, enableContentionProfiling: boolean, enableControllerAttachDetach: boolean,
      enableDebugFlagsHandler: boolean, enableDebuggingHandlers: boolean, enableProfilingHandler: boolean,
      enableServer: boolean, enableSystemLogHandler: boolean, enableSystemLogQuery: boolean,
      enforceNodeAllocatable: [text], eventBurst: number, eventRecordQPS: number, evictionHard: {'*': text},
      evictionMaxPodGracePeriod: number, evictionMinimumReclaim: {'*': text},
      evictionPressureTransitionPeriod: text, evictionSoft: {'*': text}, evictionSoftGracePeriod: {'*': text},
      failCgroupV1: boolean, failSwapOn: boolean, featureGates: {'*': boolean}, fileCheckFrequency: text,
      hairpinMode: text, healthzBindAddress: text, healthzPort: number, httpCheckFrequency: text,
      imageGCHighThresholdPercent: number, imageGCLowThresholdPercent: number, imageMaximumGCAge: text,
      imageMinimumGCAge: text, imagePullCredentialsVerificationPolicy, imageServiceEndpoint: text,
      iptablesDropBit: number, iptablesMasqueradeBit: number, kernelMemcgNotification: boolean,
      kubeAPIBurst: number, kubeAPIQPS: number, kubeReserved: {'*': text}, kubeReservedCgroup: text,
      kubeletCgroups: text, localStorageCapacityIsolation: boolean, logging, makeIPTablesUtilChains: boolean,
      maxOpenFiles: number, maxParallelImagePulls: number, maxPods: number, memoryManagerPolicy: text,
      memoryReservationPolicy, memorySwap, memoryThrottlingFactor, mergeDefaultEvictionSettings: boolean,
      nodeLeaseDurationSeconds: number, nodeStatusMaxImages: number, nodeStatusReportFrequency: text,
      nodeStatusUpdateFrequency: text, oomScoreAdj: number, podCIDR: text, podLogsDir: text, podPidsLimit: number,
      podsPerCore: number, port: number, preloadedImagesVerificationAllowlist: [text],
      protectKernelDefaults: boolean, providerID: text, qosReserved: {'*': text}, readOnlyPort: number,
      registerNode: boolean, registerWithTaints: [{key: text, value: text, effect: text, timeAdded}],
      registryBurst: number, registryPullQPS: number, reservedMemory, reservedSystemCPUs: text, resolvConf: text,
      rotateCertificates: boolean, runOnce: boolean, runtimeRequestTimeout: text, seccompDefault: boolean,
      serializeImagePulls: boolean, serverTLSBootstrap: boolean, showHiddenMetricsForVersion: text,
      shutdownGracePeriod: text, shutdownGracePeriodByPodPriority, shutdownGracePeriodCriticalPods: text,
      singleProcessOOMKill: boolean, staticPodPath: text, staticPodURL: text, staticPodURLHeader,
      streamingConnectionIdleTimeout: text, syncFrequency: text, systemCgroups: text, systemReserved: {'*': text},
      systemReservedCgroup: text, tlsCertFile: text, tlsCipherSuites: [text], tlsCurvePreferences,
      tlsMinVersion: text, tlsPrivateKeyFile: text, topologyManagerPolicy: text,
      topologyManagerPolicyOptions: {'*': text}, topologyManagerScope: text, tracing, userNamespaces,
      volumePluginDir: text, volumeStatsAggPeriod: text}`
