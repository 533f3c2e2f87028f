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
    config: ` + KubeletShape

// KubeletShape is KubeletConfiguration as of Kubernetes 1.37.
const KubeletShape = `{
      apiVersion, kind, address, allowedUnsafeSysctls, authentication, authorization, cgroupDriver, cgroupRoot,
      cgroupsPerQOS, clusterDNS: [text], clusterDomain, configMapAndSecretChangeDetectionStrategy,
      containerLogMaxFiles, containerLogMaxSize, containerLogMaxWorkers, containerLogMonitorInterval,
      containerRuntimeEndpoint, contentType, cpuCFSQuota, cpuCFSQuotaPeriod, cpuManagerPolicy,
      cpuManagerPolicyOptions, cpuManagerReconcilePeriod, crashLoopBackOff, defaultPodSysctls,
      enableContentionProfiling, enableControllerAttachDetach, enableDebugFlagsHandler, enableDebuggingHandlers,
      enableProfilingHandler, enableServer, enableSystemLogHandler, enableSystemLogQuery, enforceNodeAllocatable,
      eventBurst, eventRecordQPS, evictionHard: {'*': text}, evictionMaxPodGracePeriod, evictionMinimumReclaim,
      evictionPressureTransitionPeriod, evictionSoft: {'*': text}, evictionSoftGracePeriod, failCgroupV1,
      failSwapOn, featureGates: {'*': boolean}, fileCheckFrequency, hairpinMode, healthzBindAddress, healthzPort,
      httpCheckFrequency, imageGCHighThresholdPercent, imageGCLowThresholdPercent, imageMaximumGCAge,
      imageMinimumGCAge, imagePullCredentialsVerificationPolicy, imageServiceEndpoint, iptablesDropBit,
      iptablesMasqueradeBit, kernelMemcgNotification, kubeAPIBurst, kubeAPIQPS, kubeReserved: {'*': text},
      kubeReservedCgroup, kubeletCgroups, localStorageCapacityIsolation, logging, makeIPTablesUtilChains,
      maxOpenFiles, maxParallelImagePulls, maxPods: number, memoryManagerPolicy, memoryReservationPolicy,
      memorySwap, memoryThrottlingFactor, mergeDefaultEvictionSettings, nodeLeaseDurationSeconds,
      nodeStatusMaxImages, nodeStatusReportFrequency, nodeStatusUpdateFrequency, oomScoreAdj, podCIDR, podLogsDir,
      podPidsLimit, podsPerCore, port, preloadedImagesVerificationAllowlist, protectKernelDefaults, providerID,
      qosReserved, readOnlyPort, registerNode,
      registerWithTaints: [{key: text, value: text, effect: text, timeAdded}], registryBurst, registryPullQPS,
      reservedMemory, reservedSystemCPUs, resolvConf, rotateCertificates, runOnce, runtimeRequestTimeout,
      seccompDefault, serializeImagePulls, serverTLSBootstrap, showHiddenMetricsForVersion, shutdownGracePeriod,
      shutdownGracePeriodByPodPriority, shutdownGracePeriodCriticalPods, singleProcessOOMKill, staticPodPath,
      staticPodURL, staticPodURLHeader, streamingConnectionIdleTimeout, syncFrequency, systemCgroups,
      systemReserved: {'*': text}, systemReservedCgroup, tlsCertFile, tlsCipherSuites, tlsCurvePreferences,
      tlsMinVersion, tlsPrivateKeyFile, topologyManagerPolicy, topologyManagerPolicyOptions, topologyManagerScope,
      tracing, userNamespaces, volumePluginDir, volumeStatsAggPeriod}`
