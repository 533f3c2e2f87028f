package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/check"
)

func TestUnexpandedNamesWhatItFinds(t *testing.T) {
	for text, want := range map[string]string{
		"arn:aws:s3:::${BUCKET}/*":                   "${BUCKET} is a variable",
		"arn:aws:iam::$AWS_ACCOUNT_ID:role/a":        "$AWS_ACCOUNT_ID is a variable",
		"${REGION:-eu-west-1}":                       "${REGION:-eu-west-1} is a variable",
		"${var.bucket}":                              "${var.bucket} is a variable",
		"${Token[TOKEN.1]}/${aws:username}/${stage}": "${stage} is a variable",
		"arn:${AWS::Partition}:s3:::a":               "${AWS::Partition} is a CloudFormation variable",
		"!Ref Bucket":                                "!Ref is a CloudFormation function",
		"!Sub arn:aws:s3:::${Bucket}":                "!Sub is a CloudFormation function",
	} {
		assert.Contains(t, check.Unexpanded(text), want)
	}
	for _, text := range []string{
		"", "${aws:username}", "${aws:PrincipalTag/team, 'none'}", "${*}${?}${$}", "${www.amazon.com:user_id}", "${Token[AWS.Region.4]}",
		"{{resolve:ssm:/a}}", "$(POD_NAME)", "$${ESCAPED}", "function:f:$LATEST", "$Latest", "^a.*$", "${1}", "$2a$10$ABC", "!Refund", "5 US$",
	} {
		assert.Empty(t, check.Unexpanded(text), text)
	}
}
