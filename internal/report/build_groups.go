package report

import (
	"slices"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
)

// buildGroups takes the finding that was built for each ruling.
func buildGroups(rulings gate.Rulings, findings []*api.Finding) []*api.Group {
	var order []*gate.Group
	members := map[*gate.Group][]*api.Finding{}
	hurt := map[*gate.Group]compat.Encodings{}
	for i, r := range rulings {
		if r.Group == nil {
			continue
		}
		if members[r.Group] == nil {
			order = append(order, r.Group)
		}
		members[r.Group] = append(members[r.Group], findings[i])
		for _, e := range r.Terms.Encodings {
			if r.Impact.On(e) != compat.Safe && !slices.Contains(hurt[r.Group], e) {
				hurt[r.Group] = append(hurt[r.Group], e)
			}
		}
	}
	var groups []*api.Group
	for _, g := range order {
		groups = append(groups, buildGroup(g, members[g], hurt[g]))
	}
	return groups
}

// buildGroup takes the checked encodings that any member hurts.
func buildGroup(g *gate.Group, members []*api.Finding, hurt compat.Encodings) *api.Group {
	group := &api.Group{
		Id:       g.ID,
		Kind:     string(g.Kind),
		Subject:  string(g.Subject),
		Package:  string(g.Package),
		Verdict:  members[0].GetVerdict(),
		Title:    g.Headline(),
		Position: buildPosition(g.Pos()),
	}
	for _, f := range members {
		f.GroupId = g.ID
		group.FindingIds = append(group.FindingIds, f.GetId())
	}
	if IsSafe(members[0]) {
		return group
	}
	group.Effect = g.Advice.Effect(hurt)
	group.Remedy = g.Advice.Remedy(hurt)
	group.Rollout = commonRollout(slices.DeleteFunc(slices.Clone(members), IsSafe))
	if g.Rollout != (compat.Rollout{}) {
		group.Rollout = buildRollout(g.Rollout)
	}
	return group
}

// commonRollout returns the order that suits every one of some harmful findings.
func commonRollout(findings []*api.Finding) *api.Rollout {
	common := findings[0].GetRollout()
	for _, f := range findings {
		switch order := f.GetRollout().GetOrder(); {
		case order == api.Order_ORDER_NONE_SAFE:
			return f.GetRollout()
		case common.GetOrder() == api.Order_ORDER_ANY:
			common = f.GetRollout()
		case order != api.Order_ORDER_ANY && order != common.GetOrder():
			return &api.Rollout{Order: api.Order_ORDER_NONE_SAFE, Condition: "Its parts need different orders."}
		}
	}
	return common
}
