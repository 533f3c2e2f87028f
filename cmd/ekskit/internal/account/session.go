// Package account answers the queries of package live with the AWS SDK. It only reads: a call that live.Actions does not
// list is refused before it is sent.
package account

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"github.com/ekskit/ekskit/internal/live"
)

// Options says which account to read. What is empty comes from the environment and AWS's shared files.
type Options struct {
	Profile, Region string
	// FallbackRegion is where to ask who the caller is, when no region is configured.
	FallbackRegion string
	// Timeout is how long to wait for credentials, and for each answer.
	Timeout time.Duration
}

// Session is the account that the credentials belong to.
type Session struct {
	// Region is the configured one, or "". Caller is the ARN of the identity.
	ID, Region, Caller string
	// In returns one region of the account.
	In func(region string) *live.Account

	config aws.Config
	calls  atomic.Int64
}

// Connect finds credentials, and asks AWS whose they are. Its errors name the cause and the fix.
func Connect(ctx context.Context, o Options) (*Session, error) {
	load := func(region string) (aws.Config, error) {
		return config.LoadDefaultConfig(ctx, config.WithSharedConfigProfile(o.Profile), config.WithRegion(region),
			config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(o.Timeout)), config.WithLogger(logging.Nop{}), config.WithAppID("ekskit"))
	}
	loaded, err := load(o.Region)
	s := &Session{Region: loaded.Region}
	if err == nil && s.Region == "" { // assuming a role takes a region too
		loaded, err = load(o.FallbackRegion)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the AWS configuration cannot be used: %w", err)
	case loaded.Region == "":
		return nil, errors.New("no AWS region is configured; set AWS_REGION, or pass -region")
	}
	loaded.Retryer = newRetryer
	s.config = loaded
	signingIn, cancel := context.WithTimeout(ctx, o.Timeout)
	defer cancel()
	if _, err := loaded.Credentials.Retrieve(signingIn); err != nil {
		return nil, fmt.Errorf("no AWS credentials were found; sign in, and set AWS_PROFILE or pass -profile. The SDK says: %w", err)
	}
	identity, err := sts.NewFromConfig(s.guarded(loaded.Region, "sts")).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	switch failure, _ := errors.AsType[*live.Failure](err); {
	case failure != nil && failure.Reason == live.NoAnswer:
		return nil, fmt.Errorf("AWS gave no answer; check the network, the region and AWS_ENDPOINT_URL, or raise -timeout. The SDK says: %s", failure.Detail)
	case failure != nil:
		return nil, fmt.Errorf("AWS did not accept the credentials; sign in again. It says: %s", failure.Detail)
	case err != nil:
		return nil, err
	case aws.ToString(identity.Account) == "":
		return nil, errors.New("the answer to sts:GetCallerIdentity names no account, so it is not from AWS; check AWS_ENDPOINT_URL and any proxy")
	}
	s.ID, s.Caller = *identity.Account, aws.ToString(identity.Arn)
	regions := live.Remember(func(region string) (*live.Account, error) { return s.open(ctx, region), nil })
	s.In = func(region string) *live.Account {
		account, _ := regions(region) // opening makes no call
		return account
	}
	return s, nil
}

// Calls is how many calls have ended so far.
func (s *Session) Calls() int { return int(s.calls.Load()) }

func (s *Session) open(ctx context.Context, region string) *live.Account {
	a := &live.Account{ID: s.ID, Region: region}
	for service, add := range map[string]func(context.Context, aws.Config, *live.Account){
		"autoscaling": addAutoScaling, "cloudformation": addCloudFormation, "ec2": addEC2, "eks": addEKS, "iam": addIAM,
		"logs": addLogs, "servicequotas": addQuotas, "ssm": addSSM, "tag": addTags,
	} {
		add(ctx, s.guarded(region, service), a)
	}
	return a
}

// guarded returns the configuration for one service. The clients that fetch credentials do not get it.
func (s *Session) guarded(region, service string) aws.Config {
	guarded := s.config.Copy()
	guarded.Region, guarded.APIOptions = region, append(slices.Clone(guarded.APIOptions), newGuard(service, &s.calls).install)
	return guarded
}
