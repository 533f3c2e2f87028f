"""Prints interfaces.txt from the EC2 data in moto."""

import collections
import gzip
import importlib.metadata
import json

data = importlib.metadata.distribution("moto").locate_file("moto/ec2/resources/instance_types.json.gz")
families = collections.defaultdict(list)
for name, described in sorted(json.loads(gzip.decompress(data.read_bytes())).items()):
    family, size = name.split(".")
    network = described["NetworkInfo"]
    card = next(c for c in network["NetworkCards"] if c["NetworkCardIndex"] == network["DefaultNetworkCardIndex"])
    large = "+" if described["VCpuInfo"]["DefaultVCpus"] > 30 else ""
    families[family].append(f"{size}={card['MaximumNetworkInterfaces']}x{network['Ipv4AddressesPerInterface']}{large}")

rows = collections.defaultdict(list)
for family, sizes in families.items():
    rows[" ".join(sizes)].append(family)

print(f"# Written by interfaces.py from moto {importlib.metadata.version('moto')}. Each line has some families, and their sizes. A size has its")
print("# network interfaces on the default card, the IPv4 addresses of each, and a + if it has over 30 vCPUs.")
for sizes, names in rows.items():
    print(",".join(names), sizes)
