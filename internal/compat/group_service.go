package compat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// renamedPathsRollout is for rpcs that are all there, under other paths.
var renamedPathsRollout = Rollout{NoSafeOrder, "Old clients fail on new servers, and new clients on old ones, " +
	"unless servers first serve both names."}

// removedServices groups the rpcs of each service that is gone, with those of the
// service that takes its place, if one does.
func removedServices(findings []*Finding) []*Group {
	removed := bucketsBy(findings, serviceUnder(RPCRemoved))
	if len(removed) == 0 {
		return nil
	}
	added := map[shape.Name][]*Finding{}
	for _, service := range bucketsBy(findings, serviceUnder(RPCAdded)) {
		added[service.key] = service.findings
	}
	before, after := callsByService(findings[0].Of.Old), callsByService(findings[0].Of.New)
	gone, arrived := servicesByCalls(before, after), servicesByCalls(after, before)

	var groups []*Group
	for _, service := range removed {
		name := service.key
		if after[name] != nil || len(service.findings) < len(before[name]) {
			continue // It lives on, here or in a renamed package.
		}
		key := serviceKey(before[name])
		if len(gone[key]) == 1 && len(arrived[key]) == 1 {
			newName := arrived[key][0]
			groups = append(groups, renamedService(name, newName, slices.Concat(service.findings, added[newName])))
		} else {
			groups = append(groups, removedService(name, service.findings))
		}
	}
	return groups
}

func removedService(name shape.Name, members []*Finding) *Group {
	return &Group{
		Kind: ServiceRemoved, Subject: name, Package: name.Parent(), Members: members,
		Title: fmt.Sprintf("was removed, with its %d rpcs", len(members)),
		Advice: AdviceList{{
			Effect: "Every call to the service fails with UNIMPLEMENTED.",
			Remedy: "Keep serving it, with `option deprecated = true;`, until no client calls it.",
		}},
	}
}

func renamedService(oldName, newName shape.Name, members []*Finding) *Group {
	return &Group{
		Kind: ServiceRenamed, Subject: newName, Package: newName.Parent(), Members: members,
		Title: "was renamed from " + string(oldName),
		Advice: AdviceList{{
			Effect: "The service's name is in the path of each rpc, so every call fails with UNIMPLEMENTED.",
			Remedy: fmt.Sprintf("Keep serving %s beside it, until no client calls that.", oldName),
		}},
		Rollout: renamedPathsRollout,
	}
}

// serviceUnder returns a function that gives the service of a finding with a rule.
func serviceUnder(rule Rule) func(*Finding) (shape.Name, bool) {
	return func(f *Finding) (shape.Name, bool) { return f.Subject.Parent(), f.Rule == rule }
}

// callsByService returns the callKey of each rpc of each service.
func callsByService(c *shape.Contract) map[shape.Name][]string {
	calls := map[shape.Name][]string{}
	for _, r := range c.RPCs {
		calls[r.Service()] = append(calls[r.Service()], callKey(r))
	}
	return calls
}

// callKey is equal for two rpcs that differ only in their services and in packages.
func callKey(r *shape.RPC) string {
	local := *r
	local.Request.Message = shape.Name(r.Request.Message.Short())
	local.Response.Message = shape.Name(r.Response.Message.Short())
	return local.String()
}

// servicesByCalls returns the services that the other side lacks, by their serviceKey.
func servicesByCalls(side, other map[shape.Name][]string) map[string][]shape.Name {
	services := map[string][]shape.Name{}
	for name, calls := range side {
		if other[name] == nil {
			key := serviceKey(calls)
			services[key] = append(services[key], name)
		}
	}
	return services
}

func serviceKey(calls []string) string { return strings.Join(slices.Sorted(slices.Values(calls)), ";") }
