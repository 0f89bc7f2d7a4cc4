apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
clusterDNS: [10.43.0.10]
clusterDomain: cluster.local
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volume-plugins
oomScoreAdj: 0
podPidsLimit: 4096
singleProcessOOMKill: true
volumeStatsAggPeriod: 15s # By default a new home is measured within a minute.
# The host's swap and disk are not the lab's to judge, and a deleted image could not be pulled.
failSwapOn: false
evictionHard: {memory.available: 100Mi}
imageGCHighThresholdPercent: 100
