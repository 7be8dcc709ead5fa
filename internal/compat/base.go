package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// AcceptedSince returns the acceptances of now that base does not have. One
// that was already there is history, and excuses nothing.
func AcceptedSince(base, now []shape.Acceptance) []shape.Acceptance {
	earlier := map[shape.Acceptance]int{}
	key := func(a shape.Acceptance) shape.Acceptance {
		a.Reason = "" // Rewording an old acceptance does not make it new.
		return a
	}
	for _, a := range base {
		earlier[key(a)]++
	}
	return slices.DeleteFunc(slices.Clone(now), func(a shape.Acceptance) bool {
		earlier[key(a)]--
		return earlier[key(a)] >= 0
	})
}

// Cover finds acceptances for findings that span several freezes.
type Cover struct {
	byBefore map[coverKey][]shape.Acceptance
}

type coverKey struct {
	owner  shape.Name
	before string
}

// NewCover indexes acceptances.
func NewCover(accepted []shape.Acceptance) Cover {
	c := Cover{map[coverKey][]shape.Acceptance{}}
	for _, a := range accepted {
		key := coverKey{a.Subject.Parent(), a.Before}
		c.byBefore[key] = append(c.byBefore[key], a)
	}
	return c
}

// Reason returns why a finding was accepted, if acceptances lead from its very
// before to its very after, in one step or in several.
func (c Cover) Reason(f *Finding) (string, bool) {
	owners := []shape.Name{f.Subject.Parent()}
	isMember := f.Site.OldValue != nil || f.Site.NewValue != nil || f.Site.OldEnum == nil && (f.Site.OldField != nil || f.Site.NewField != nil)
	if isMember && f.Site.OldEnum != nil {
		owners = append(owners, f.Site.OldEnum.Name) // The type may have been renamed since.
	} else if isMember && f.Site.OldMessage != nil {
		owners = append(owners, f.Site.OldMessage.Name)
	}
	// A member's text has its name and number, so it can be followed through a
	// rename. Nothing can be followed from or to no text but by its subject.
	fits := func(a shape.Acceptance) bool {
		if len(f.links) > 0 {
			return a.ID == f.ID // Before and after do not show what differs inside the types.
		}
		return a.Subject == f.Subject || isMember && (a.Before != "" || a.Subject.Short() == f.Subject.Short())
	}
	goal := endState(f.Rule, f.After)
	reasons := map[string][]string{f.Before: nil}
	for pending := []string{f.Before}; len(pending) > 0; pending = pending[1:] {
		for _, owner := range owners {
			for _, a := range c.byBefore[coverKey{owner, pending[0]}] {
				if !fits(a) {
					continue
				}
				state, trail := endState(Rule(a.Rule), a.After), appendNew(slices.Clip(reasons[pending[0]]), a.Reason)
				if state == goal {
					return strings.Join(trail, "; "), true
				} else if _, seen := reasons[state]; !seen {
					reasons[state], pending = trail, append(pending, state)
				}
			}
		}
	}
	return "", false
}

// endState leaves out what is reserved in a removed element's place.
func endState(rule Rule, after string) string {
	if rule == FieldRemoved || rule == ValueRemoved {
		return ""
	}
	return after
}

// Forgotten returns a finding for each retired number, name or rpc of base that
// frozen, a later contract, neither remembers nor uses.
func Forgotten(base, frozen *shape.Contract, scope shape.Scope) []*Finding {
	m := match(base, frozen, scope)
	var findings []*Finding
	add := func(subject, pkg shape.Name, pos shape.Pos, text string, impact Impact) {
		if f := (&Finding{Subject: subject, Package: pkg, Pos: pos, Before: "retired " + text}); scope.Has(pkg) && impact != (Impact{}) {
			f.describe(aspect{
				rule: MemoryDropped, impact: impact, title: "is no longer remembered as retired",
				effect: "Its number or name could now be given another meaning unnoticed, while old peers and stored data may still use it.",
				remedy: fmt.Sprintf("Restore the retired line of %s, as freeze --base does.", subject.Short()),
			})
			findings = append(findings, f)
		}
	}
	for name, rpc := range base.RetiredRPCs {
		if frozen.RPCs[name] == nil && frozen.RetiredRPCs[name] == nil {
			add(name, rpc.Package(), rpc.Pos, rpc.String(), hurts(Latent, Risky, Risky))
		}
	}
	for name, memory := range base.Retired {
		fields, values := holdingsOf(frozen, m.currentName(name))
		for _, f := range memory.Fields {
			add(f.FullName(name), f.Home(memory.Package), f.Pos, f.String(), fields.lacks(f.Number, f.Spellings(), f.Except))
		}
		for _, v := range memory.Values {
			add(name.Append(v.Name), memory.Package, v.Pos, v.String(), values.lacks(v.Number, v.Spellings(), v.Except))
		}
	}
	return newResult(m, findings).Findings
}

// holdingsOf returns all that a type's live and retired elements hold.
func holdingsOf(c *shape.Contract, name shape.Name) (fields, values held) {
	fields, values = liveHoldings(c, name)
	if memory := c.Retired[name]; memory != nil {
		for _, f := range memory.Fields {
			fields.claim(f.Number, f.Spellings(), &f.Except)
		}
		for _, v := range memory.Values {
			values.claim(v.Number, v.Spellings(), &v.Except)
		}
	}
	return fields, values
}

func (h held) lacks(number int32, spellings []string, except shape.Except) Impact {
	lacksName := slices.ContainsFunc(spellings, func(s string) bool { return !h.spellings[s] && !slices.Contains(except.Spellings, s) })
	return hurts(Latent, riskyIf(!except.Number && !h.numbers[number]), riskyIf(lacksName))
}

// Remembering returns c with the memory of another contract added to its own.
func Remembering(c, other *shape.Contract) *shape.Contract {
	both := *c
	both.Retired, both.RetiredRPCs = map[shape.Name]*shape.Memory{}, map[shape.Name]*shape.RPC{}
	for _, from := range []*shape.Contract{c, other} {
		for name, memory := range from.Retired {
			if both.Retired[name] == nil {
				both.Retired[name] = &shape.Memory{Package: memory.Package}
			}
			into := both.Retired[name]
			into.Fields, into.Values = append(into.Fields, memory.Fields...), append(into.Values, memory.Values...)
		}
		for name, rpc := range from.RetiredRPCs {
			if both.RetiredRPCs[name] == nil && c.RPCs[name] == nil {
				both.RetiredRPCs[name] = rpc
			}
		}
	}
	return &both
}
