package server

import (
	"context"
	"errors"
	"strings"

	"connectrpc.com/connect/v2"

	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/service/sandbox"
	"github.com/wirefreeze/wirefreeze/internal/service/store"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func invalid(format string, args ...any) error {
	return connect.Errorf(connect.CodeInvalidArgument, format, args...)
}

func exhausted(format string, args ...any) error {
	return connect.Errorf(connect.CodeResourceExhausted, format, args...)
}

// orNotFound words store.ErrNotFound, and passes on any other error.
func orNotFound(err error, format string, args ...any) error {
	if errors.Is(err, store.ErrNotFound) {
		return connect.Errorf(connect.CodeNotFound, format, args...)
	}
	return err
}

// publicError gives an error its code. The text of one that nobody expected may
// hold a query or an address, so it is kept for the log, as the cause.
func publicError(err error) *connect.Error {
	if errors.Is(err, errTooManyValues) { // Connect calls every error of a codec invalid.
		return connect.NewError(connect.CodeResourceExhausted, errTooManyValues.Error())
	}
	if known, ok := errors.AsType[*connect.Error](err); ok {
		return known
	}
	_, badUpload := errors.AsType[sandbox.Fault](err)
	_, badText := errors.AsType[*shape.Error](err)
	_, tooMuch := errors.AsType[sandbox.Exhausted](err)
	_, refused := errors.AsType[gate.Refusal](err)
	text := strings.ToValidUTF8(err.Error(), "\uFFFD")
	switch {
	case badUpload, badText, errors.Is(err, store.ErrBadText), errors.Is(err, store.ErrBadPageToken):
		return connect.NewError(connect.CodeInvalidArgument, text)
	case refused:
		return connect.NewError(connect.CodeFailedPrecondition, text)
	case tooMuch:
		return connect.NewError(connect.CodeResourceExhausted, text)
	case errors.Is(err, context.Canceled):
		return connect.NewError(connect.CodeCanceled, "the call was cancelled")
	case store.IsUnavailable(err) && !errors.Is(err, context.DeadlineExceeded):
		return connect.NewError(connect.CodeUnavailable, "the database is unavailable; try again").WithCause(err)
	case errors.Is(err, context.DeadlineExceeded):
		return connect.NewError(connect.CodeDeadlineExceeded, "the call took too long").WithCause(err)
	}
	return connect.NewError(connect.CodeInternal, "internal error; the server's log has the cause").WithCause(err)
}
