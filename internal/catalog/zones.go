package catalog

// RefusedZones has the id of the zone in which EKS places no control plane, by region.
var RefusedZones = map[string]string{"us-east-1": "use1-az3", "us-west-1": "usw1-az2", "ca-central-1": "cac1-az3"}
