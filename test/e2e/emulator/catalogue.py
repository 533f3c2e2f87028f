"""The versions of Kubernetes and the add-ons that the emulator offers. Every version and schema here is made up."""

from dataclasses import dataclass, field

MINORS = ["1.37", "1.36", "1.35", "1.34", "1.33"]
DEFAULT_MINOR = "1.36"
EXTENDED_SUPPORT = ["1.33"]

TEXT, COUNT, SWITCH, OBJECT, LIST = {"type": "string"}, {"type": "integer", "minimum": 0}, {"type": "boolean"}, {"type": "object"}, {"type": "array"}
PLACEMENT = {"affinity": OBJECT, "nodeSelector": OBJECT, "resources": OBJECT, "tolerations": LIST}


def only(**properties: dict) -> dict:
    return {"type": "object", "additionalProperties": False, "properties": properties}


@dataclass(frozen=True)
class Addon:
    """Its releases count up with Kubernetes's minors. A minor's default is its own, and it takes the two beside that too."""

    series: str  # of the versions
    first: int  # the release that is the default of the oldest minor
    settings: dict = field(default_factory=lambda: OBJECT)
    namespace: str = "kube-system"
    service_accounts: tuple[str, ...] = ()

    def default(self, minor: str, step: int = 0) -> str:
        return f"v{self.series}.{self.first + MINORS[::-1].index(minor) + step}.0-eksbuild.1"

    def offers(self, minor: str) -> list[str]:
        return [self.default(minor, step) for step in (1, 0, -1)] if minor in MINORS else []

    @property
    def versions(self) -> list[str]:
        return list(dict.fromkeys(version for minor in MINORS for version in self.offers(minor)))

    @property
    def schema(self) -> dict:
        """Goes through a reference, so that a client has to follow one."""
        return {"$schema": "http://json-schema.org/draft-06/schema#", "$ref": "#/definitions/Settings", "definitions": {"Settings": self.settings}}


class KubeProxy(Addon):
    """It is never newer than the control plane."""

    def offers(self, minor: str) -> list[str]:
        return [self.default(minor, step) for step in (0, -1, -2)] if minor in MINORS else []


ADDONS = {
    "vpc-cni": Addon("1", 20, service_accounts=("aws-node",), settings=only(
        env={"type": "object", "additionalProperties": TEXT}, enableNetworkPolicy=TEXT, enableWindowsIpam=TEXT, eniConfig=OBJECT, init=OBJECT, nodeAgent=OBJECT, **PLACEMENT,
    )),
    "kube-proxy": KubeProxy("1", 33, only(mode={"enum": ["iptables", "ipvs", "nftables"]}, ipvs=OBJECT, **PLACEMENT)),
    "eks-pod-identity-agent": Addon("1", 4, only(agent=OBJECT, **PLACEMENT)),
    "coredns": Addon("1", 11, only(replicaCount=COUNT, computeType=TEXT, corefile=TEXT, autoScaling=only(enabled=SWITCH, minReplicas=COUNT, maxReplicas=COUNT), **PLACEMENT)),
    "aws-ebs-csi-driver": Addon("1", 50, only(controller=OBJECT, node=OBJECT, defaultStorageClass=only(enabled=SWITCH)), service_accounts=("ebs-csi-controller-sa",)),
    "metrics-server": Addon("0", 7, only(replicas=COUNT, **PLACEMENT)),
    # The examples deploy these too. They take any settings.
    "amazon-cloudwatch-observability": Addon("5", 1, namespace="amazon-cloudwatch", service_accounts=("cloudwatch-agent",)),
    "aws-efs-csi-driver": Addon("2", 1, service_accounts=("efs-csi-controller-sa", "efs-csi-node-sa")),
    "aws-secrets-store-csi-driver-provider": Addon("2", 1, namespace="aws-secrets-manager"),
    "cert-manager": Addon("1", 17, namespace="cert-manager", service_accounts=("cert-manager",)),
    "eks-node-monitoring-agent": Addon("1", 2),
    "external-dns": Addon("0", 18, namespace="external-dns", service_accounts=("external-dns",)),
}
