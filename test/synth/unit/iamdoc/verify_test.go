package iamdoc_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/iamdoc"
)

func TestFindingsNameTheirCause(t *testing.T) {
	resource := func(json string) string { return strings.Replace(statement, `"*"`, json, 1) }
	action := func(name string) string { return strings.Replace(statement, "s3:GetObject", name, 1) }
	for _, test := range []struct{ policy, id, says string }{
		{resource(`["arn:aws:s3:::${BUCKET}", "arn:aws:s3:::${BUCKET}/*"]`), "unexpanded", "statement 1: ${BUCKET} is a variable"},
		{resource(`"arn:aws:sqs:eu-west-1:${AWS_ACCOUNT_ID}:q"`), "unexpanded", "${AWS_ACCOUNT_ID}"},
		{resource(`"arn:aws:s3:::logs-${AWS::Region}"`), "unexpanded", "${AWS::Region} is a CloudFormation variable"},
		{resource(`"*", "Condition": {"StringEquals": {"${OIDC}:sub": "a"}}`), "unexpanded", "${OIDC}"},
		{action("s3:${VERB}"), "unexpanded", "${VERB}"},
		{action("s3:Get Object"), "policy-doubtful", "is unlike any action"},
		{resource(`"*", "Condition": {"StringEquals": {"a": []}}`), "policy-doubtful", "an empty list"},
		{`{"Statement": ` + resource(`"arn:aws:s3:::${aws:username}"`) + `}`, "policy-doubtful", "IAM reads ${...} as plain text"},
		{resource(`"${BUCKET_ARN}"`), "policy-syntax", "${BUCKET_ARN} is a variable"},
		{resource(`${BUCKETS}`), "policy-syntax", "${BUCKETS} is a variable"},
		{resource(`"arn:aws:sqs:${AWS::Region}:1:q"`), "policy-syntax", "${AWS::Region}"},
		{resource(`!GetAtt Bucket.Arn`), "policy-syntax", "!GetAtt is a CloudFormation function"},
		{resource(`"!Ref Topic"`), "policy-syntax", "!Ref is a CloudFormation function"},
		{resource(`[{"Ref": "Topic"}]`), "policy-syntax", "Ref is a CloudFormation function"},
		{`[{"Fn::If": []}]`, "policy-syntax", "Fn::If is a CloudFormation function"},
		{"Effect: Allow\nResource: !Sub a", "policy-syntax", "This is YAML: give the policy as JSON. !Sub"},
		{"${Token[TOKEN.1]}", "policy-syntax", "the whole text is a CDK token"},
	} {
		var l check.List
		_, usable := iamdoc.Check(&l, "", test.policy)
		require.Len(t, l.Findings(), 1, test.policy)
		assert.Equal(t, test.id, l.Findings()[0].ID, test.policy)
		assert.Equal(t, test.id != "policy-syntax", usable, test.policy)
		assert.Contains(t, l.Findings()[0].Text, test.says)
	}
	var l check.List
	iamdoc.Check(&l, "", resource(`"arn:aws:s3:::${Token[TOKEN.1]}/${aws:username}/${*}"`))
	assert.Empty(t, l.Findings())
}

func TestPolicyWithoutAVersionKeepsItsMeaning(t *testing.T) {
	document, err := iamdoc.Parse(`{"Statement": {"Effect": "Allow", "Action": "*", "Resource": "arn:aws:s3:::${aws:username}"}}`)
	require.NoError(t, err)
	assert.Equal(t, "2008-10-17", document.Version)
}
