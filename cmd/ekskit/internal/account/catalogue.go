package account

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/live"
)

func addCatalogue(ctx context.Context, client *eks.Client, a *live.Account) {
	a.KubernetesVersions = live.Remember(func(live.All) ([]kube.Minor, error) {
		return everyPage(ctx, eks.NewDescribeClusterVersionsPaginator(client, nil), func(page *eks.DescribeClusterVersionsOutput) (minors []kube.Minor) {
			for _, version := range page.ClusterVersions {
				if version.VersionStatus != types.VersionStatusUnsupported {
					minors = append(minors, kube.ParseMinor(orZero(version.ClusterVersion)))
				}
			}
			return minors
		})
	})
	a.AddonOffers = live.Remember(func(addon live.AddonFor) ([]live.AddonOffer, error) {
		minor := addon.Kubernetes.String()
		pages := eks.NewDescribeAddonVersionsPaginator(client, &eks.DescribeAddonVersionsInput{AddonName: &addon.Name, KubernetesVersion: &minor})
		offers, err := everyPage(ctx, pages, func(page *eks.DescribeAddonVersionsOutput) (offers []live.AddonOffer) {
			for _, info := range page.Addons {
				offers = append(offers, offersFor(minor, info.AddonVersions)...)
			}
			return offers
		})
		return offers, unless(err, notInEKS)
	})
	a.AddonSchema = live.Remember(func(addon live.AddonRelease) (*live.AddonSchema, error) {
		out, err := client.DescribeAddonConfiguration(ctx, &eks.DescribeAddonConfigurationInput{AddonName: &addon.Name, AddonVersion: &addon.Version})
		if err != nil {
			return nil, err
		}
		validate, err := validator(orZero(out.ConfigurationSchema))
		if err != nil {
			return nil, &live.Failure{Action: "eks:DescribeAddonConfiguration", Reason: live.Unusable, Detail: "the schema of " + addon.Name + ": " + err.Error()}
		}
		accounts := each(out.PodIdentityConfiguration, func(c types.AddonPodIdentityConfiguration) string { return orZero(c.ServiceAccount) })
		return &live.AddonSchema{Validate: validate, ServiceAccounts: accounts}, nil
	})
}

func offersFor(minor string, versions []types.AddonVersionInfo) (offers []live.AddonOffer) {
	for _, version := range versions {
		for _, compatible := range version.Compatibilities {
			if orZero(compatible.ClusterVersion) == minor {
				offers = append(offers, live.AddonOffer{Version: orZero(version.AddonVersion), Default: compatible.DefaultVersion})
				break
			}
		}
	}
	return offers
}

// validator compiles an add-on's schema. An add-on without one takes no settings.
func validator(source string) (func([]byte) []live.SettingProblem, error) {
	if strings.TrimSpace(source) == "" || strings.HasPrefix(source, "No configuration support") {
		source = `{"additionalProperties": false}`
	}
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(source))
	if err != nil {
		return nil, err
	}
	const location = "ekskit:///schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // so that a $ref reads no file and no address
	compiler.DefaultDraft(jsonschema.Draft7)
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(location)
	if err != nil {
		return nil, err
	}
	return func(settings []byte) []live.SettingProblem {
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(settings))
		if err != nil {
			return []live.SettingProblem{{Text: err.Error()}}
		}
		refusal, _ := errors.AsType[*jsonschema.ValidationError](schema.Validate(instance))
		return problemsIn(refusal)
	}, nil
}

// problemsIn returns the innermost causes, which name the setting.
func problemsIn(refusal *jsonschema.ValidationError) (problems []live.SettingProblem) {
	if refusal == nil {
		return nil
	}
	for _, cause := range refusal.Causes {
		problems = append(problems, problemsIn(cause)...)
	}
	if len(problems) == 0 {
		return []live.SettingProblem{{Path: refusal.InstanceLocation, Text: refusal.DetailedOutput().Error.String()}}
	}
	return problems
}
