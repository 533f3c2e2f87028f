"""moto, with the CloudFormation behaviour that the CDK CLI needs and the calls that `ekskit plan` makes. Usage: server.py PORT.

Stock moto skips the resource types that it does not know and still reports success.
This server fails the deploy instead. It listens on loopback only.
kubectl.py lists the environment variables that make it install charts and manifests.
"""

import logging
import os
import sys

from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import run_simple

import catalogue_api
import control
import deletions
import eks_api
import functions
import images
import insights
import network
import quotas
import resources
import stacks
import stacks_api

if __name__ == "__main__":
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    for part in catalogue_api, deletions, eks_api, functions, images, insights, network, quotas, resources, stacks, stacks_api:
        part.install()
    os.environ["MOTO_PORT"] = sys.argv[1]
    run_simple("127.0.0.1", int(sys.argv[1]), control.around(DomainDispatcherApplication(create_backend_app)), threaded=True)
