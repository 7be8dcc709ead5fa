package shape

import "fmt"

// Idempotency is an rpc's idempotency_level option.
type Idempotency uint8

// The levels have the numbers that descriptor.proto gives them.
const (
	IdempotencyUnknown Idempotency = iota
	NoSideEffects
	Idempotent
)

func (i Idempotency) String() string {
	return [...]string{"IDEMPOTENCY_UNKNOWN", "NO_SIDE_EFFECTS", "IDEMPOTENT"}[i]
}

// RPC is the shape of a method.
type RPC struct {
	// Name is package.Service.Method.
	Name              Name
	Request, Response Payload
	Idempotency       Idempotency
	// Stale is only for a retired rpc, and is as for a RetiredField.
	Stale bool

	Pos Pos
}

// Payload is what travels in one direction of an rpc.
type Payload struct {
	Message Name
	Stream  bool
}

func (p Payload) String() string {
	if p.Stream {
		return "stream " + string(p.Message)
	}
	return string(p.Message)
}

// Service returns the full name of the rpc's service.
func (r *RPC) Service() Name { return r.Name.Parent() }

// Package returns the package of the rpc's service.
func (r *RPC) Package() Name { return r.Service().Parent() }

// Path returns the HTTP path that callers request.
func (r *RPC) Path() string { return "/" + string(r.Service()) + "/" + r.Name.Short() }

// SameShape reports whether the two have the same wire facts.
func (r *RPC) SameShape(other *RPC) bool {
	return r.Name == other.Name && r.Request == other.Request && r.Response == other.Response &&
		r.Idempotency == other.Idempotency
}

// String spells every fact of r, much as a .proto file would.
func (r *RPC) String() string {
	text := fmt.Sprintf("rpc %s(%s) returns (%s)", r.Name.Short(), r.Request, r.Response)
	if r.Idempotency != IdempotencyUnknown {
		text += " [" + r.Idempotency.String() + "]"
	}
	return text
}
