package oracle_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
)

// newHistory makes three to six versions, each one mutation from the last. Most
// mutations are those that memory must follow.
func newHistory(seed uint64) change {
	c := change{dice: dice{rand.New(rand.NewPCG(seed, 1))}, seed: seed}
	versions := []*schema{generate(c.dice)}
	for range 2 + c.IntN(4) {
		choices := memoryMutations
		if c.oneIn(4) {
			choices = mutations
		}
		next, name := mutate(c.dice, versions[len(versions)-1], choices)
		next.settle()
		versions = append(versions, next)
		c.mutations = append(c.mutations, name)
	}
	last := len(versions) - 1
	c.past = versions[:last-1]
	c.old = versions[last-1]
	c.new = versions[last]
	// A type that comes back may have been edited too.
	c.lastEdits = 1 + max(0, c.old.retiredTypes()-c.new.retiredTypes())
	return c
}

func (s *schema) retiredTypes() int { return len(s.retiredMessages) + len(s.retiredEnums) }

// checkHistory has each version that a safe step led to read the versions before the
// last. It goes back as far as a step whose harm to data was accepted.
func (t *trial) checkHistory() {
	steps := t.replay()
	var peers []*peer
	for _, s := range t.versions() {
		peers = append(peers, must(newPeer(s)))
	}
	t.seen[fmt.Sprintf("%d freezes", len(peers))]++
	for _, e := range compat.AllEncodings() {
		for last := 1; last < len(steps); last++ {
			isSafe := !slices.ContainsFunc(steps[last].Findings, func(f *compat.Finding) bool {
				return f.Impact.On(e) != compat.Safe
			})
			// Some harmful steps are exchanged too, to show that the judge can see harm.
			if !isSafe && !t.oneIn(5) {
				continue
			}
			for first := last - 1; first >= 0 && !misreadsOnPurpose(steps[first], e); first-- {
				j := judge{writer: peers[first], reader: peers[last+1], farApart: true}
				_, harm := exchange(t.dice, j, e)
				switch {
				case harm != nil && isSafe:
					t.Errorf("version %d is safe in %s, and misreads version %d: %v", last+1, e, first, harm)
				case harm != nil:
					t.seen[fmt.Sprintf("harm seen in %s", e)]++
				case isSafe:
					t.seen[fmt.Sprintf("read from %d freezes back", last+1-first)]++
				}
			}
		}
	}
	t.checkProofs(steps[len(steps)-1], peers[len(peers)-2], peers[len(peers)-1])
}

// misreadsOnPurpose reports whether accepting a step gave leave to misread old data.
// Accepting a removal gives none: it only says that the thing is no longer needed.
func misreadsOnPurpose(step *compat.Result, e compat.Encoding) bool {
	return slices.ContainsFunc(step.Findings, func(f *compat.Finding) bool {
		switch f.Rule {
		case compat.RPCRemoved, compat.TypeRemoved:
			return false
		case compat.RPCPathReused, compat.ValueRenamed:
			// Once a value has a new first name, its old one is an alias that may be dropped.
			return f.Impact.On(e) != compat.Safe
		default:
			return f.Impact[e][compat.OldToNew] != compat.Safe
		}
	})
}

func TestNoSafeStepMisreadsAnEarlierVersion(t *testing.T) {
	mustOccur := []string{"3 freezes", "6 freezes", "read from 2 freezes back", "read from 5 freezes back"}
	for _, e := range compat.AllEncodings() {
		mustOccur = append(mustOccur, fmt.Sprintf("harm seen in %s", e))
	}
	for _, m := range memoryMutations {
		mustOccur = append(mustOccur, "mutation: "+m.name)
	}
	runTrials(t, *changes, newHistory, (*trial).checkHistory, mustOccur)
}
