package account

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ekskit/ekskit/internal/live"
)

// callsAtOnce is for each service. AWS throttles an account as a whole, so more would slow its deploys down.
const callsAtOnce = 8

// guard stands before every call to one service.
type guard struct {
	service string
	turns   chan struct{}
	calls   *atomic.Int64

	lock sync.Mutex
	// hopeless spares later calls the wait: by operation once it is throttled for good, and under "" once the service is silent.
	hopeless map[string]*live.Failure
}

func newGuard(service string, calls *atomic.Int64) *guard {
	return &guard{service: service, turns: make(chan struct{}, callsAtOnce), calls: calls, hopeless: map[string]*live.Failure{}}
}

func (g *guard) install(stack *middleware.Stack) error {
	return stack.Initialize.Add(g, middleware.Before)
}

// ID implements middleware.InitializeMiddleware.
func (*guard) ID() string { return "ekskit" }

// HandleInitialize implements middleware.InitializeMiddleware. Its error holds a *live.Failure, and the SDK's own.
func (g *guard) HandleInitialize(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (out middleware.InitializeOutput, metadata middleware.Metadata, err error) {
	operation := middleware.GetOperationName(ctx)
	action := g.service + ":" + operation
	if !slices.Contains(live.Actions, action) {
		return out, metadata, fmt.Errorf("%s is not in the read-only policy", action)
	}
	g.turns <- struct{}{}
	defer func() { <-g.turns }()
	if earlier := g.earlierFailure(operation); earlier != nil {
		return out, metadata, &live.Failure{Action: action, Reason: earlier.Reason, Detail: earlier.Detail}
	}
	out, metadata, err = next.HandleInitialize(ctx, in)
	if g.calls.Add(1); err == nil {
		return out, metadata, nil
	}
	failure := classify(action, err)
	g.remember(operation, failure)
	return out, metadata, errors.Join(failure, err)
}

func (g *guard) earlierFailure(operation string) *live.Failure {
	g.lock.Lock()
	defer g.lock.Unlock()
	if silence := g.hopeless[""]; silence != nil {
		return silence
	}
	return g.hopeless[operation]
}

func (g *guard) remember(operation string, failure *live.Failure) {
	g.lock.Lock()
	defer g.lock.Unlock()
	switch failure.Reason {
	case live.NoAnswer:
		g.hopeless[""] = failure
	case live.Throttled:
		g.hopeless[operation] = failure
	}
}

func classify(action string, err error) *live.Failure {
	failure := &live.Failure{Action: action, Reason: live.Failed, Detail: err.Error()}
	code := ""
	if answer, answered := errors.AsType[smithy.APIError](err); answered {
		code, failure.Detail = answer.ErrorCode(), strings.TrimSuffix(answer.ErrorCode()+": "+answer.ErrorMessage(), ": ")
	}
	response, _ := errors.AsType[*smithyhttp.ResponseError](err)
	switch unsent, _ := errors.AsType[*smithyhttp.RequestSendError](err); {
	case isThrottle(err):
		failure.Reason = live.Throttled
	case strings.HasPrefix(code, "AccessDenied"), code == "UnauthorizedOperation", response != nil && response.HTTPStatusCode() == http.StatusForbidden:
		failure.Reason = live.Denied
	case unsent != nil:
		failure.Reason, failure.Detail = live.NoAnswer, unsent.Err.Error()
	case isTimeout(err):
		failure.Reason = live.NoAnswer
	}
	return failure
}

func isTimeout(err error) bool {
	network, _ := errors.AsType[net.Error](err)
	return network != nil && network.Timeout() || errors.Is(err, context.DeadlineExceeded)
}
