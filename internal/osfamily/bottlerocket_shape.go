package osfamily

import "github.com/ekskit/ekskit/internal/values"

// bottlerocketShape follows bottlerocket-os/bottlerocket-settings-sdk as of September 2026. A node does not boot with a
// setting that its release does not know.
const bottlerocketShape values.Shape = `
'*':
settings: {
  autoscaling, aws, boot, bootstrap-commands, bootstrap-containers, cloudformation, container-registry,
  container-runtime, container-runtime-plugins, dns, host-containers, image-verifier-plugins,
  kernel: {sysctl: {'*': text}, '*'},
  kubelet-device-plugins, kubelet-dra-drivers, measurement, metrics, motd, network, ntp, nvidia-container-runtime,
  oci-defaults, oci-hooks, pki, updates,
  kubernetes: {
    allowed-unsafe-sysctls, api-server, authentication-mode, bootstrap-token, cloud-provider, cluster-certificate,
    cluster-dns-ip, cluster-domain, cluster-name, container-log-max-files, container-log-max-size,
    container-log-max-workers, container-log-monitor-interval, container-runtime-endpoint, cpu-cfs-quota-enforced,
    cpu-manager-policy, cpu-manager-policy-options, cpu-manager-reconcile-period, credential-providers,
    device-ownership-from-security-context, event-burst, event-qps, eviction-hard: {'*': text},
    eviction-max-pod-grace-period, eviction-soft, eviction-soft-grace-period, hostname-override,
    hostname-override-source, ids-per-pod, image-gc-high-threshold-percent, image-gc-low-threshold-percent,
    image-maximum-gc-age, image-minimum-gc-age, kube-api-burst, kube-api-qps, kube-reserved: {'*': text}, log-level,
    max-parallel-image-pulls, max-pods: number, memory-manager-policy, memory-manager-reserved-memory,
    memory-reservation-policy, memory-swap-behavior, memory-throttling-factor, node-ip, node-labels: {'*': text},
    node-taints: {'*'}, pod-infra-container-image, pod-pids-limit, provider-id, registry-burst, registry-qps,
    reserved-cpus, seccomp-default, server-certificate, server-key, server-tls-bootstrap, shutdown-grace-period,
    shutdown-grace-period-for-critical-pods, single-process-oom-kill, standalone-mode, static-pods,
    static-pods-enabled, system-reserved: {'*': text}, topology-manager-policy, topology-manager-policy-options,
    topology-manager-scope}}`
