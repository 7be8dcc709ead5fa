// Package fleet judges the applications that really run against each other. It
// counts only what two of them both use, in the directions in which it flows.
package fleet

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

const (
	client = api.ApplicationRole_APPLICATION_ROLE_CLIENT
	server = api.ApplicationRole_APPLICATION_ROLE_SERVER
	writer = api.ApplicationRole_APPLICATION_ROLE_WRITER
	reader = api.ApplicationRole_APPLICATION_ROLE_READER
)

// Opposite returns the role of an application's peers.
func Opposite(role api.ApplicationRole) api.ApplicationRole {
	return map[api.ApplicationRole]api.ApplicationRole{client: server, server: client, writer: reader, reader: writer}[role]
}

// App is a deployment with its shape, which for a live one has no reservations. Apps
// that run the same shape should share it: work is remembered by its address.
type App struct {
	*api.Deployment
	Shape *shape.Contract
}

// Role is the application's.
func (a App) Role() api.ApplicationRole { return a.GetApplication().GetRole() }

// IsPeerOf reports whether the two have opposite application roles.
func (a App) IsPeerOf(other App) bool { return a.Role() == Opposite(other.Role()) }

func usesRPCs(role api.ApplicationRole) bool { return role == client || role == server }

// Replaces reports whether recording a candidate ends a live record.
func Replaces(candidate, live *api.Deployment, keep bool) bool {
	a, b := candidate.GetApplication(), live.GetApplication()
	if a.GetEnvironment() != b.GetEnvironment() || a.GetName() != b.GetName() || a.GetRole() != b.GetRole() {
		return false
	}
	// Without a version, only the same shape and uses can tell a repeat from a release.
	isRepeat := a.GetVersion() != "" || candidate.GetDigest() == live.GetDigest() && slices.Equal(candidate.GetUses(), live.GetUses())
	return !keep || a.GetVersion() == b.GetVersion() && isRepeat
}

// ResolveUses returns, in order, the full names of the rpcs or messages that a
// user has named. One that fits nothing is an error: it would go unchecked.
func ResolveUses(c *shape.Contract, role api.ApplicationRole, uses []string) ([]string, error) {
	// byShort has, under a last name, what each full name that ends in it stands for.
	byShort := map[string]map[shape.Name][]string{}
	add := func(name, member shape.Name) {
		if byShort[name.Short()] == nil {
			byShort[name.Short()] = map[shape.Name][]string{}
		}
		byShort[name.Short()][name] = append(byShort[name.Short()][name], string(member))
	}
	kind := "rpc or service"
	if usesRPCs(role) {
		for name := range c.RPCs {
			add(name, name)
			add(name.Parent(), name)
		}
	} else {
		kind = "message"
		for name := range c.Messages {
			add(name, name)
		}
	}
	if len(byShort) == 0 {
		return nil, fmt.Errorf("the input has no %s for this role to use", kind)
	}
	if !usesRPCs(role) && len(uses) == 0 && len(compat.Roots(c)) == 0 {
		return nil, errors.New("uses: rpcs reach every message of the input, so name those that travel by themselves")
	}
	var resolved []string
	for _, text := range uses {
		name := shape.Name(strings.Trim(strings.ReplaceAll(strings.TrimSuffix(strings.TrimSpace(text), "/*"), "/", "."), "."))
		known := byShort[name.Short()]
		fits := []shape.Name{name}
		if known[name] == nil {
			fits = slices.DeleteFunc(slices.Sorted(maps.Keys(known)), func(full shape.Name) bool { return !strings.HasSuffix(string(full), "."+string(name)) })
		}
		if len(fits) == 0 {
			return nil, fmt.Errorf("uses: the input has no %s named %.200q", kind, text)
		} else if len(fits) > 1 {
			return nil, fmt.Errorf("uses: %.200q may be %s or %s; write it in full", text, fits[0], fits[1])
		}
		resolved = append(resolved, known[fits[0]]...)
		known[fits[0]] = known[fits[0]][:0] // Naming it again adds nothing.
	}
	slices.Sort(resolved)
	return slices.Compact(resolved), nil
}

// usage is what an application uses, worked out once for all that are alike.
type usage struct {
	names    []shape.Name
	has      map[shape.Name]bool
	services map[shape.Name]bool
}

type usageKey struct {
	shape *shape.Contract
	rpcs  bool
	uses  string
}

func (j *Judge) usage(a App) *usage {
	key := usageKey{a.Shape, usesRPCs(a.Role()), strings.Join(a.GetUses(), " ")}
	if j.usages[key] != nil {
		return j.usages[key]
	}
	u := &usage{has: map[shape.Name]bool{}, services: map[shape.Name]bool{}}
	for _, name := range a.GetUses() {
		u.names = append(u.names, shape.Name(name))
	}
	if u.names == nil && usesRPCs(a.Role()) {
		u.names = slices.Sorted(maps.Keys(a.Shape.RPCs))
	} else if u.names == nil {
		u.names = compat.Roots(a.Shape)
	}
	for _, name := range u.names {
		u.has[name], u.services[name.Parent()] = true, true
	}
	j.usages[key] = u
	return u
}
