package account

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
)

type paginator[Page, Options any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*Options)) (Page, error)
}

// everyPage returns the items of all pages, or none.
func everyPage[Page, Options, Item any](ctx context.Context, pages paginator[Page, Options], items func(Page) []Item) (all []Item, err error) {
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
	}
	return all, nil
}

// absence is how a service says that something does not exist.
type absence struct{ code, inMessage string }

// unless returns nil for an error that only says that something does not exist.
func unless(err error, absences ...absence) error {
	answer, answered := errors.AsType[smithy.APIError](err)
	if answered && slices.ContainsFunc(absences, func(a absence) bool {
		return answer.ErrorCode() == a.code && strings.Contains(answer.ErrorMessage(), a.inMessage)
	}) {
		return nil
	}
	return err
}

func each[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func first[T any](items []T) *T {
	if len(items) == 0 {
		return nil
	}
	return &items[0]
}

// orZero stands in for a part that an answer lacks.
func orZero[T any](part *T) (value T) {
	if part != nil {
		return *part
	}
	return value
}
