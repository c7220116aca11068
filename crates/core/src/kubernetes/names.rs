//! Labels, annotations, taints and fields that Kubernetes and its ecosystem have named.

pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const REGION: &str = "topology.kubernetes.io/region";
pub const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";
pub const NODE_NAME_FIELD: &str = "metadata.name";

/// Each deprecated topology label, with its successor.
pub const DEPRECATED_LABELS: [(&str, &str); 2] =
    [("failure-domain.beta.kubernetes.io/zone", ZONE), ("failure-domain.beta.kubernetes.io/region", REGION)];

pub const DEPLOYMENT_HASH: &str = "pod-template-hash";
pub const ROLLOUT_HASH: &str = "rollouts-pod-template-hash";
pub const TEMPLATE_HASHES: [&str; 2] = [DEPLOYMENT_HASH, ROLLOUT_HASH];
pub const REVISION_HASH: &str = "controller-revision-hash";
pub const POD_NAME: &str = "statefulset.kubernetes.io/pod-name";
pub const POD_INDEX: &str = "apps.kubernetes.io/pod-index";
pub const COMPLETION_INDEX: &str = "batch.kubernetes.io/job-completion-index";

/// Labels whose value differs between the replicas of one workload.
pub const PER_POD_LABELS: [&str; 7] =
    [POD_NAME, POD_INDEX, COMPLETION_INDEX, "apps.kruise.io/cloneset-instance-id", "spark-exec-id", ZONE, REGION];

pub const KARPENTER_POOL: &str = "karpenter.sh/nodepool";

pub const MIRROR: &str = "kubernetes.io/config.mirror";
pub const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";

pub const NOT_READY: &str = "node.kubernetes.io/not-ready";
pub const UNREACHABLE: &str = "node.kubernetes.io/unreachable";
pub const MEMORY_PRESSURE: &str = "node.kubernetes.io/memory-pressure";
pub const DISK_PRESSURE: &str = "node.kubernetes.io/disk-pressure";
pub const PID_PRESSURE: &str = "node.kubernetes.io/pid-pressure";
pub const UNSCHEDULABLE: &str = "node.kubernetes.io/unschedulable";
pub const NETWORK_UNAVAILABLE: &str = "node.kubernetes.io/network-unavailable";

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
