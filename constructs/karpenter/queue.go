package karpenter

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/iamdoc"
	releases "github.com/ekskit/ekskit/internal/karpenter"
	"github.com/ekskit/ekskit/internal/values"
)

func (k *Karpenter) buildQueue(allowed []releases.Version) {
	k.queue = awssqs.NewCfnQueue(k, jsii.String("Queue"), &awssqs.CfnQueueProps{
		QueueName: &k.queueName, SqsManagedSseEnabled: true,
		MessageRetentionPeriod: jsii.Number(300), // an older warning is about an instance that has already gone
	})
	k.queue.ApplyRemovalPolicy(awscdk.RemovalPolicy_DESTROY, nil)
	k.installer.Needs = append(k.installer.Needs, k.queue)
	arn := k.queue.AttrArn()

	// Upstream also admits sqs.amazonaws.com, and the rules of any account. Only this account's rules send anything.
	// Policy compared with aws/karpenter-provider-aws v1.14.1.
	deliver := iamdoc.Trust(iamdoc.Values{"events.amazonaws.com"}, "sqs:SendMessage")
	deliver.Resource = iamdoc.Values{*arn}
	rules := iamdoc.ARN{Partition: k.installer.Site.Partition(), Service: "events", Region: *awscdk.Aws_REGION(), Account: *awscdk.Aws_ACCOUNT_ID(), Resource: "rule/*"}
	deliver.Condition = iamdoc.Condition{"ArnLike": {"aws:SourceArn": {rules.String()}}}
	onlyTLS := iamdoc.Statement{
		Effect: "Deny", Principal: map[string]iamdoc.Values{"AWS": {"*"}}, Action: iamdoc.Values{"sqs:*"}, Resource: iamdoc.Values{*arn},
		Condition: iamdoc.Condition{"Bool": {"aws:SecureTransport": {"false"}}},
	}
	awssqs.NewCfnQueuePolicy(k, jsii.String("QueuePolicy"), &awssqs.CfnQueuePolicyProps{
		Queues: &[]*string{k.queue.Ref()}, PolicyDocument: values.Of(iamdoc.New(deliver, onlyTLS)),
	})

	for _, event := range releases.Events(allowed) {
		awsevents.NewCfnRule(k, jsii.String(event.ID+"Rule"), &awsevents.CfnRuleProps{
			EventPattern: map[string][]string{"source": {event.Source}, "detail-type": {event.Type}},
			Targets:      []*awsevents.CfnRule_TargetProperty{{Id: jsii.String("Queue"), Arn: arn}},
		})
	}
}
