package cdkapp

import (
	"errors"
	"regexp"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/internal/nils"
)

var javaScriptFrame = regexp.MustCompile(`(?m)^\s+at .*\n?`)

// Synth is app.Synth with one readable error in place of a panic.
func Synth(app awscdk.App) error {
	if nils.Is(app) {
		return errors.New("ekskit: the app is nil. Pass the one from awscdk.NewApp")
	}
	failure := Try(func() { app.Synth(nil) })
	if failure == nil {
		return nil
	}
	problems := problemsOf(app)
	message := javaScriptFrame.ReplaceAllString(failure.Error(), "")
	if problems == nil {
		return errors.New(strings.TrimSpace(message))
	}
	// CDK's message repeats the problems, among those of other constructs if there are any.
	before, after, repeats := strings.Cut(message, problems.Error())
	if repeats {
		message = strings.TrimSpace(before[:strings.LastIndex(before, "\n")+1] + after)
	}
	if repeats && !strings.Contains(message, "\n") {
		return problems // only CDK's heading is left
	}
	return errors.Join(problems, errors.New(message))
}
