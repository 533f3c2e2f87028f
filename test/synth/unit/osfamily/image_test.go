package osfamily_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/osfamily"
)

func TestParameters(t *testing.T) {
	const eks, rocket = "/aws/service/eks/optimized-ami/1.32/", "/aws/service/bottlerocket/aws-k8s-1.32"
	for _, c := range []struct{ amiType, release, want string }{
		{"AL2023_x86_64_STANDARD", "", eks + "amazon-linux-2023/x86_64/standard/recommended"},
		{"AL2023_x86_64_NEURON", "", eks + "amazon-linux-2023/x86_64/neuron/recommended"},
		{"AL2023_ARM_64_NVIDIA", "1.32.9-20251108", eks + "amazon-linux-2023/arm64/nvidia/amazon-eks-node-al2023-arm64-nvidia-1.32-v20251108"},
		{"AL2_x86_64", "", eks + "amazon-linux-2/recommended"},
		{"AL2_x86_64", "1.32.9-20251108", eks + "amazon-linux-2/amazon-eks-node-1.32-v20251108"},
		{"AL2_x86_64_GPU", "1.32.9-20251108", eks + "amazon-linux-2-gpu/amazon-eks-gpu-node-1.32-v20251108"},
		{"AL2_ARM_64", "1.32.9-20251108", eks + "amazon-linux-2-arm64/amazon-eks-arm64-node-1.32-v20251108"},
		{"BOTTLEROCKET_x86_64", "", rocket + "/x86_64/latest"},
		{"BOTTLEROCKET_ARM_64_FIPS", "1.50.0", rocket + "-fips/arm64/1.50.0"},
		{"BOTTLEROCKET_x86_64_NVIDIA_FIPS", "1.50.0-80378023", rocket + "-nvidia-fips/x86_64/1.50.0"},
		{"WINDOWS_CORE_2022_x86_64", "", "/aws/service/ami-windows-latest/Windows_Server-2022-English-Core-EKS_Optimized-1.32"},
		{"WINDOWS_FULL_2019_x86_64", "", "/aws/service/ami-windows-latest/Windows_Server-2019-English-Full-EKS_Optimized-1.32"},
	} {
		assert.Equal(t, c.want+"/image_id", osfamily.ParseType(c.amiType).Parameter(32, c.release))
	}
	for amiType, release := range map[string]string{"AL2023_x86_64_STANDARD": "1.50.0", "BOTTLEROCKET_x86_64": "latest", "WINDOWS_CORE_2022_x86_64": "1.32-2025.11.18", "AL2027_x86_64": ""} {
		assert.Empty(t, osfamily.ParseType(amiType).Parameter(32, release), amiType)
	}
}

func TestEveryImageHasAParameterOfItsOwn(t *testing.T) {
	seen := map[string]bool{"": true}
	for _, image := range osfamily.Images() {
		name := image.Parameter(35, "")
		assert.False(t, seen[name], "%s has %q", image.Type, name)
		seen[name] = true
	}
}
