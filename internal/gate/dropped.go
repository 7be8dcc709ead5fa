package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// droppedMemory returns a finding for each retired number, name or rpc of the base
// that the branch's frozen contract neither remembers nor uses.
func droppedMemory(ctx context.Context, check Check, selected selection) ([]*compat.Finding, error) {
	base, frozen := check.Base.Contract, check.Frozen
	if len(base.Retired)+len(base.RetiredRPCs) == 0 {
		return nil, nil
	}
	comparison, err := compat.Compare(ctx, base, frozen, check.options(selected.named))
	if err != nil {
		return nil, err
	}
	var findings []*compat.Finding
	for name, rpc := range base.RetiredRPCs {
		if frozen.RPCs[name] == nil && frozen.RetiredRPCs[name] == nil && selected.named.Has(rpc.Package()) {
			f := droppedFinding(name, compat.SpellRPC(rpc), compat.Hurts(compat.Latent, compat.Risky, compat.Risky))
			f.Package = rpc.Package()
			f.Pos = rpc.Pos
			findings = append(findings, f)
		}
	}
	expected := comparison.Next(nil)
	for owner, memory := range base.Retired {
		current := owner.WithHolder(comparison.NewName(owner.Holder()))
		if expected.Retired[current] == nil {
			continue // The memory has ended, as when a deleted type's name goes to an unrelated one.
		}
		fieldClaims, valueClaims := allClaims(frozen, current)
		for _, field := range memory.Fields {
			impact := unclaimed(fieldClaims, field.Number, field.Spellings(), field.Except)
			f := droppedFinding(field.FullName(owner), compat.SpellField(&field.Field), impact)
			f.Package = field.Home(memory.Package)
			f.Pos = field.Pos
			if selected.hasMember(f.Package, owner, field.IsExtension()) {
				findings = append(findings, f)
			}
		}
		for _, value := range memory.Values {
			impact := unclaimed(valueClaims, value.Number, value.Spellings(), value.Except)
			f := droppedFinding(owner.Append(value.Name), compat.SpellValue(&value.Value), impact)
			f.Package = memory.Package
			f.Pos = value.Pos
			if selected.hasMember(f.Package, owner, false) {
				findings = append(findings, f)
			}
		}
	}
	findings = slices.DeleteFunc(findings, func(f *compat.Finding) bool { return f.Impact == compat.Impact{} })
	return compat.NewResult(base, frozen, findings...).Findings, nil
}

func droppedFinding(subject shape.Name, retired compat.Spelling, impact compat.Impact) *compat.Finding {
	return &compat.Finding{
		Rule:    compat.MemoryDropped,
		Subject: subject,
		Before:  compat.Spelling{Stable: "retired " + retired.Stable, Shown: "retired " + retired.Shown},
		Impact:  impact,
		Title:   "is no longer remembered as retired",
		Advice: []compat.Advice{{
			Effect: "Its number or name could now be given another meaning unnoticed, " +
				"while old peers and stored data may still use it.",
			Remedy: fmt.Sprintf("Restore the retired line of %s, as freeze --base does.", subject.Short()),
		}},
	}
}

// allClaims returns what a type's live and retired members claim.
func allClaims(c *shape.Contract, name shape.Name) (fields, values shape.Claims) {
	fields, values = c.LiveClaims(name)
	if memory := c.Retired[name]; memory != nil {
		for _, f := range memory.Fields {
			fields.Take(f.Number, f.Spellings(), f.Except)
		}
		for _, v := range memory.Values {
			values.Take(v.Number, v.Spellings(), v.Except)
		}
	}
	return fields, values
}

// unclaimed is the impact of a retired member's number and names being free again.
func unclaimed(claims shape.Claims, number int32, spellings []string, except shape.Except) compat.Impact {
	numberIsFree := !except.Number && !claims.Numbers[number]
	nameIsFree := slices.ContainsFunc(spellings, func(spelling string) bool {
		return !claims.Spellings[spelling] && !slices.Contains(except.Spellings, spelling)
	})
	return compat.Hurts(compat.Latent, compat.RiskyIf(numberIsFree), compat.RiskyIf(nameIsFree))
}
