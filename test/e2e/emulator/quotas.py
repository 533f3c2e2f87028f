"""The quotas of Service Quotas that bear on a cluster. The applied values are made up."""

import json

from moto.core.exceptions import JsonRESTError
from moto.servicequotas.responses import ServiceQuotasResponse

VCPUS = {
    "L-1216C47A": "standard", "L-DB2E81BA": "G and VT", "L-417A185B": "P", "L-1945791B": "Inf", "L-2C3B7624": "Trn",
    "L-74FC7D96": "F", "L-7295265B": "X", "L-6E869C2A": "DL", "L-43DA4232": "high memory", "L-F7808C92": "HPC",
    "L-34B43A08": "standard Spot", "L-3819A6DF": "G and VT Spot", "L-7212CCBC": "P Spot", "L-B5D1601B": "Inf Spot",
    "L-6B0D517C": "Trn Spot", "L-88CF9481": "F Spot", "L-E3A00192": "X Spot", "L-85EED4F7": "DL Spot",
}
DEFAULTS = {
    ("eks", "L-1194D53C"): ("clusters", 100),
    ("eks", "L-6D54EA21"): ("nodegroups of a cluster", 30),
    ("eks", "L-BD136A63"): ("nodes of a nodegroup", 450),
    ("eks", "L-33415657"): ("Fargate profiles of a cluster", 10),
    ("ec2", "L-0263D0A3"): ("Elastic IPs", 5),
    ("vpc", "L-F678F1CE"): ("VPCs", 5),
} | {("ec2", code): (f"vCPUs of {kind} instances", 5 if kind.startswith("standard") else 0) for code, kind in VCPUS.items()}

# Some quotas have a default and no applied value. EKS's play those, until a test sets one.
applied: dict[tuple[str, str], float] = {
    (service, code): 1024 if name.startswith("vCPUs of standard") else value for (service, code), (name, value) in DEFAULTS.items() if service != "eks"
}


def apply(service: str, code: str, value: float) -> None:
    if (service, code) not in DEFAULTS:
        raise ValueError(f"the emulator has no quota {code} of {service}")
    applied[service, code] = value


def answer(call: ServiceQuotasResponse, values: dict[tuple[str, str], float], owner: str) -> str:
    service, code = key = call._get_param("ServiceCode"), call._get_param("QuotaCode")
    if key not in values:
        raise JsonRESTError("NoSuchResourceException", f"{service} has no such value for {code}")
    return json.dumps({"Quota": {
        "ServiceCode": service, "QuotaCode": code, "QuotaName": DEFAULTS[key][0], "Value": float(values[key]), "Unit": "None",
        "QuotaArn": f"arn:aws:servicequotas:{call.region}:{owner}:{service}/{code}", "Adjustable": True, "GlobalQuota": False,
    }})


def install() -> None:
    ServiceQuotasResponse.get_service_quota = lambda call: answer(call, applied, call.current_account)
    ServiceQuotasResponse.get_aws_default_service_quota = lambda call: answer(call, {key: value for key, (_, value) in DEFAULTS.items()}, "")
