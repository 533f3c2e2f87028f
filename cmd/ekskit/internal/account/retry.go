package account

import (
	"math/rand/v2"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
)

const (
	attemptsWhenThrottled = 9
	attemptsOtherwise     = 3
	firstDelay            = 100 * time.Millisecond
	longestDelay          = 5 * time.Second
)

// newRetryer outlasts throttling, which passes, and soon gives up on a service that is down or out of reach.
func newRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts, o.RateLimiter, o.Backoff = attemptsWhenThrottled, ratelimit.None, retry.BackoffDelayerFunc(delay)
	})
}

// delay returns an error to end the attempts.
func delay(attempt int, err error) (time.Duration, error) {
	if isTimeout(err) || !isThrottle(err) && attempt >= attemptsOtherwise {
		return 0, err
	}
	ceiling := min(firstDelay<<min(attempt, 16), longestDelay)
	return ceiling/2 + rand.N(ceiling/2), nil
}

func isThrottle(err error) bool {
	return retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}
