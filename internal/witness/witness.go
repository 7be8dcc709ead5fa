// Package witness proves findings with bytes. It builds small messages with one
// side's schema, really encodes them, and decodes them with the other's, until
// one shows the harm. It reports only what the runtime did; where that cannot
// show the harm, it says why.
package witness

import (
	"cmp"
	"context"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Witness is a message that does not survive the trip between two versions.
type Witness struct {
	Encoding  compat.Encoding
	Direction compat.Direction
	// Writer and Reader name the message on each side.
	Writer, Reader shape.Name
	Payload        []byte
	// Written and Read are in the text format, on one line, and may end in a
	// comment. Read is the parser's error if Refused is set.
	Written, Read string
	Refused       bool
}

// Proof backs a risky or breaking finding. Exactly one of its parts is set.
type Proof struct {
	// Witnesses come worst first, at most one for each encoding and direction.
	Witnesses []Witness
	Call      *Call
	// Reason says why there can be no witness.
	Reason string
}

// Prover proves the findings of one comparison. It is not safe for concurrent use.
type Prover struct{ old, new *version }

// NewProver returns a prover that needs only the two shapes, and no sources.
func NewProver(before, after *shape.Contract) *Prover {
	return &Prover{newVersion(before), newVersion(after)}
}

func (p *Prover) newSearch(e compat.Encoding, d compat.Direction) *search {
	if d == compat.NewToOld {
		return &search{encoding: e, direction: d, writer: p.new, reader: p.old}
	}
	return &search{encoding: e, direction: d, writer: p.old, reader: p.new}
}

// Prove backs what a finding claims for the given encodings. It fails only
// with the error of ctx.
func (p *Prover) Prove(ctx context.Context, f *compat.Finding, encodings compat.Encodings) (Proof, error) {
	if call := failedCall(f); call != nil {
		return Proof{Call: call}, ctx.Err()
	}
	var proof Proof
	var obstacle string
	for _, e := range encodings {
		for _, d := range []compat.Direction{compat.OldToNew, compat.NewToOld} {
			if f.Impact[e][d] == compat.Safe {
				continue
			}
			s := p.newSearch(e, d)
			if w, found := s.run(ctx, plans(f, e, d)); found {
				proof.Witnesses = append(proof.Witnesses, w)
			}
			obstacle = cmp.Or(obstacle, s.obstacle)
		}
	}
	slices.SortStableFunc(proof.Witnesses, func(a, b Witness) int {
		return cmp.Or(
			cmp.Compare(f.Impact[b.Encoding][b.Direction], f.Impact[a.Encoding][a.Direction]),
			cmp.Compare(a.Encoding, b.Encoding),
			// An empty payload tells less, so it comes last.
			cmp.Compare(min(len(b.Payload), 1), min(len(a.Payload), 1)),
		)
	})
	if proof.Witnesses == nil {
		proof.Reason = cmp.Or(obstacle, reason(f, encodings))
	}
	return proof, ctx.Err()
}
