// Package client calls a wirefreeze service, with deadlines and bounded retries.
package client

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	"github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1/wirefreezev1connect"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

const (
	attempts  = 4
	firstWait = 200 * time.Millisecond
	maxReply  = 512 * textfile.MiB
)

// Client is a connection to one service. Make its calls through Call.
type Client struct {
	wirefreezev1connect.ContractServiceClient
	address string
	timeout time.Duration
}

// New returns a client whose calls take at most timeout each, retries included.
func New(address, token string, timeout time.Duration) (*Client, error) {
	if !isServiceURL(address) {
		return nil, errors.New("the server's address must be a URL without credentials, " +
			"such as https://wirefreeze.example.com or http://127.0.0.1:8080")
	}
	// A redirect would take the token somewhere that the user did not name.
	web := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	transport := connecthttp.NewTransport(web, strings.TrimSuffix(address, "/"),
		connecthttp.WithReadMaxBytes(maxReply),
		connecthttp.WithSendGzip(),
		connecthttp.WithCompressMinBytes(textfile.MiB))
	calls := wirefreezev1connect.NewContractServiceClient(connect.NewClient(transport, Bearer(token)))
	return &Client{ContractServiceClient: calls, address: address, timeout: timeout}, nil
}

func isServiceURL(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	isWeb := u.Scheme == "http" || u.Scheme == "https"
	return isWeb && u.Host != "" && u.User == nil && u.RawQuery == ""
}

// Bearer sends a token with every call.
func Bearer(token string) connect.ClientInterceptor {
	return func(next connect.ClientFunc) connect.ClientFunc {
		return func(ctx context.Context, spec connect.Spec) (connect.ClientStream, error) {
			call, _ := connect.CallInfoForClientContext(ctx)
			call.RequestHeader().Set("Authorization", "Bearer "+token)
			return next(ctx, spec)
		}
	}
}

// Error is a failed call, worded for the person who made it.
type Error struct {
	Address string
	Cause   *connect.Error
}

func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) Error() string {
	switch code := e.Cause.Code(); {
	case code == connect.CodeDeadlineExceeded:
		return e.Address + " did not answer in time; --timeout allows longer"
	case e.Cause.IsRemote():
		return fmt.Sprintf("%s (%s)", e.Cause.Message(), code)
	case code == connect.CodeUnavailable:
		return fmt.Sprintf("cannot reach %s: %s", e.Address, e.Cause.Message())
	}
	return fmt.Sprintf("%s does not answer as a wirefreeze service: %v", e.Address, e.Cause)
}

// Call retries only while the service is unavailable. That is safe for every
// method: a repeat changes nothing more, or fails.
func Call[Request, Response any](
	ctx context.Context, c *Client, method func(context.Context, *Request) (*Response, error), request *Request,
) (*Response, error) {
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	wait := firstWait
	for attempt := 1; ; attempt++ {
		response, err := method(limited, request)
		cause, isCallError := errors.AsType[*connect.Error](err)
		switch {
		case err == nil:
			return response, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !isCallError:
			cause = connect.NewError(connect.CodeOf(err), err.Error())
		}
		if cause.Code() == connect.CodeUnavailable && attempt < attempts {
			select {
			case <-time.After(wait/2 + rand.N(wait)):
				wait *= 3
				continue
			case <-limited.Done():
			}
		}
		return nil, &Error{c.address, cause}
	}
}
