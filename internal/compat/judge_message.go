package compat

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func (j *judge) message(p *pair) []*Finding {
	was, is := p.oldMessage, p.newMessage
	ledger := j.ledgerOf(p, j.memoriesOf(p))
	whole := Finding{Subject: is.Name, Package: is.Package, Pos: is.Pos}
	whole.Site.Use = Use{OldMessage: was, NewMessage: is}

	var findings []*Finding
	if f := whole; p.relation == retargeted && f.describe(p.disjoint(FieldTypeChanged)) {
		f.Site.AreDisjoint = true
		findings = append(findings, &f)
	}
	regroupings, regrouped := oneofFindings(p, p.fields)
	findings = append(findings, regroupings...)
	findings = append(findings, returnsToOneofs(p, ledger, regrouped)...)
	for _, m := range p.fields {
		if f := j.field(p, m, ledger, regrouped[m.new]); f != nil {
			findings = append(findings, f)
		}
	}
	if !was.Reserved.Equal(is.Reserved) {
		findings = append(findings, ledger.reservations(whole, fieldClaims(was), fieldClaims(is))...)
	}
	if !slices.Equal(was.ExtensionRanges, is.ExtensionRanges) {
		f := whole
		f.Before = spellExtensionRanges(was.ExtensionRanges)
		f.After = spellExtensionRanges(is.ExtensionRanges)
		f.describe(extensionRanges(was, is))
		findings = append(findings, &f)
	}
	if was.MessageSet != is.MessageSet {
		f := whole
		f.Before = spellMessageSet(was)
		f.After = spellMessageSet(is)
		f.describe(aspect{
			rule: MessageSetChanged, impact: hurtsBothWays(Breaking, Safe), title: "changed its wire format",
			effect: "A MessageSet frames its extensions in its own way, so neither side finds the other's.",
			remedy: "Restore `option " + f.Before.Shown + ";`",
		})
		findings = append(findings, &f)
	}
	return findings
}

func extensionRanges(was, is *shape.Message) aspect {
	// The numbers of known extensions have findings of their own.
	lost := was.ExtensionRanges.Minus(is.ExtensionRanges).Minus(is.Reserved.Numbers).Minus(fieldClaims(was).Numbers)
	if len(lost) == 0 {
		return aspect{rule: ExtensionRangeChanged, title: "changed its extension ranges"}
	}
	return aspect{
		rule: ExtensionRangeChanged, impact: Hurts(Latent, Risky, Risky),
		title:  fmt.Sprintf("no longer keeps %s for extensions", lost),
		effect: "This is safe only if no extension in another repository has one of these numbers.",
		remedy: fmt.Sprintf("Keep the range, or add `reserved %s;`", lost),
	}
}
