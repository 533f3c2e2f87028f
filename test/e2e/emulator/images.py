"""AWS's public parameters for EKS's and Bottlerocket's images.

Each minor of the catalogue has made-up ones. Nobody may write those, so a test publishes its own under /public.
"""

import hashlib
import re

from moto.core.utils import utcnow
from moto.ec2.models import ec2_backends
from moto.ec2.models.amis import Ami
from moto.ssm.models import Parameter, SimpleSystemManagerBackend, ssm_backends

from catalogue import MINORS

AT_LAUNCH = "resolve:ssm:"
DATE, BOTTLEROCKET, COMMIT = "20260601", "1.60.0", "0a1b2c3d"
PUBLIC = "/aws/service/eks/", "/aws/service/bottlerocket/"
NAMES = (
    re.compile(
        r"/aws/service/eks/optimized-ami/(?P<minor>[\d.]+)/amazon-linux-2023/(?P<arch>x86_64|arm64)/(?P<variant>standard|nvidia|neuron)/"
        rf"(recommended|amazon-eks-node-al2023-(?P=arch)-(?P=variant)-(?P=minor)-v{DATE})/(?P<leaf>image_id|release_version)"
    ),
    re.compile(
        r"/aws/service/bottlerocket/(?P<variant>aws-k8s-(?P<minor>[\d.]+)(-nvidia)?(-fips)?)/(?P<arch>x86_64|arm64)/"
        rf"(latest|{re.escape(BOTTLEROCKET)})/(?P<leaf>image_id|image_version)"
    ),
)


def resolve(image: str, account: str, region: str) -> str:
    """Returns the id that a launch template's ImageId stands for now."""
    if not image.startswith(AT_LAUNCH):
        return image
    parameter = ssm_backends[account][region].get_parameter(image.removeprefix(AT_LAUNCH))
    if parameter is None:
        raise ValueError(f"{image} names no parameter")
    return parameter.value


def newest_release(ami_type: str, minor: str, account: str, region: str) -> str:
    """What a nodegroup gets when it names none. The type's first image stands for all of its family."""
    name = f"/aws/service/eks/optimized-ami/{minor}/amazon-linux-2023/x86_64/standard/recommended/release_version"
    if ami_type.startswith("BOTTLEROCKET"):
        name = f"/aws/service/bottlerocket/aws-k8s-{minor}/x86_64/latest/image_version"
    return resolve(AT_LAUNCH + name, account, region)


def made_up(name: str, account: str, region: str) -> str | None:
    match = next(filter(None, (pattern.fullmatch(name) for pattern in NAMES)), None)
    if match is None or match["minor"] not in MINORS:
        return None
    if match["leaf"] != "image_id":
        return f"{match['minor']}.2-{DATE}" if match["leaf"] == "release_version" else f"{BOTTLEROCKET}-{COMMIT}"
    title, ec2 = "-".join(match.group("variant", "arch", "minor")), ec2_backends[account][region]
    image = "ami-" + hashlib.sha256(title.encode()).hexdigest()[:17]
    if image not in ec2.amis:
        ec2.amis[image] = Ami(ec2, image, name=title, architecture=match["arch"], public=True)
    return image


def install() -> None:
    stock = SimpleSystemManagerBackend.get_parameter

    def get_parameter(backend: SimpleSystemManagerBackend, name: str) -> Parameter | None:
        if not name.startswith(PUBLIC):
            return stock(backend, name)
        published = stock(backend, "/public" + name)
        value = published.value if published else made_up(name, backend.account_id, backend.region_name)
        return value and Parameter("", name, value, "String", None, None, None, utcnow(), published.version if published else 1, "text")

    SimpleSystemManagerBackend.get_parameter = get_parameter
