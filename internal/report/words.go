package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/api/convert"
	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// VerdictsText returns, for example, "binary breaking, json safe".
func VerdictsText(f *api.Finding) string {
	parts := make([]string, len(f.GetVerdicts()))
	for i, v := range f.GetVerdicts() {
		parts[i] = convert.EncodingName(v.GetEncoding()) + " " + convert.VerdictName(v.GetVerdict())
	}
	return strings.Join(parts, ", ")
}

// CountsText returns, for example, "1 breaking and 2 safe changes".
func CountsText(c *api.Counts) string {
	var parts []string
	var lastCount int32
	add := func(count int32, verdict string) {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", verdict))
			lastCount = count
		}
	}
	add(c.GetBreaking(), "breaking")
	add(c.GetRisky(), "risky")
	add(c.GetSafe(), "safe")
	switch {
	case parts == nil:
		return "no wire changes"
	case lastCount == 1:
		return listText(parts) + " change"
	}
	return listText(parts) + " changes"
}

// Summary says in one line how the gate ruled.
func Summary(r *api.Report) string {
	counts := CountsText(r.GetCounts()) + GroupsText(r)
	switch r.GetOutcome() {
	case api.Outcome_OUTCOME_PASSED:
		return "Passed: " + counts + "."
	case api.Outcome_OUTCOME_UNFROZEN:
		return "Not frozen: " + counts + "."
	default:
		return "Failed: " + counts + "."
	}
}

// Plural returns, for example, "2 files".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Sides names the writer and the reader, or the client and the server.
func Sides(d api.Direction) (from, to string) {
	if d == api.Direction_DIRECTION_NEW_TO_OLD {
		return "new", "old"
	}
	return "old", "new"
}

// PayloadText spells binary in hex, and JSON as it is.
func PayloadText(w *api.Witness) string {
	switch {
	case w.GetEncoding() != api.Encoding_ENCODING_BINARY:
		return string(w.GetPayload())
	case len(w.GetPayload()) == 0:
		return "(no bytes)"
	}
	return fmt.Sprintf("% x", w.GetPayload())
}

// CallText says in a sentence what becomes of a call.
func CallText(c *api.Call) string {
	if c.GetDirection() == api.Direction_DIRECTION_NEW_TO_OLD {
		return "A new client that calls " + c.GetPath() + " on an old server gets " + c.GetStatus() + "."
	}
	return "An old client that calls " + c.GetPath() + " on a new server gets " + c.GetStatus() + "."
}

// ReachText returns, for example, "request of Shop.Get; response of Shop.Get and
// Shop.List". It is empty for a finding about an rpc, which reaches only itself.
func ReachText(f *api.Finding) string {
	const listed = 3
	var parts []string
	add := func(label string, names []string, shorten func(string) string) {
		if len(names) == 0 || IsAboutRPC(f) {
			return
		}
		var short []string
		for _, name := range names[:min(listed, len(names))] {
			short = append(short, shorten(name))
		}
		if more := len(names) - listed; more > 0 && IsCut(f.GetReach(), names) {
			short = append(short, fmt.Sprintf("at least %d more", more))
		} else if more > 0 {
			short = append(short, fmt.Sprintf("%d more", more))
		}
		parts = append(parts, label+" "+listText(short))
	}
	add("request of", f.GetReach().GetRequests(), ShortRPC)
	add("response of", f.GetReach().GetResponses(), ShortRPC)
	label := "root messages"
	if len(f.GetReach().GetRoots()) == 1 {
		label = "root message"
	}
	add(label, f.GetReach().GetRoots(), func(name string) string { return shape.Name(name).Short() })
	return strings.Join(parts, "; ")
}

// IsSafe reports whether a finding hurts no peer.
func IsSafe(f *api.Finding) bool { return f.GetVerdict() == api.Verdict_VERDICT_SAFE }

// IsAboutRPC reports whether a finding's subject is an rpc.
func IsAboutRPC(f *api.Finding) bool { return strings.HasPrefix(f.GetRule(), "rpc-") }

// IsCut reports whether one of a reach's lists may have been longer.
func IsCut(reach *api.Reach, names []string) bool {
	return reach.GetMore() && len(names) == compat.MaxReach
}

// ShortRPC returns Service.Method.
func ShortRPC(name string) string {
	return shape.Name(name).Parent().Short() + "." + shape.Name(name).Short()
}

// LocalNames drops the finding's own package from the names in a text, as its
// source does. Quoted text, call paths and extension keys are data, and stay.
func LocalNames(f *api.Finding, text string) string {
	// Between packages, the package is the very thing that changed.
	isRename := f.GetRule() == string(compat.TypeRenamed) || f.GetRule() == string(compat.ServiceRenamed)
	if f.GetPackage() == "" || isRename {
		return text
	}
	return nameOrData.ReplaceAllStringFunc(text, func(token string) string {
		return strings.TrimPrefix(token, f.GetPackage()+".")
	})
}

var nameOrData = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[/\[]?[\w.]+`)

func listText(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

var orderTexts = map[api.Order]string{
	api.Order_ORDER_ANY:           "any order",
	api.Order_ORDER_NONE_SAFE:     "no safe order",
	api.Order_ORDER_SERVERS_FIRST: "deploy servers first",
	api.Order_ORDER_CLIENTS_FIRST: "deploy clients first",
	api.Order_ORDER_READERS_FIRST: "deploy readers first",
	api.Order_ORDER_WRITERS_FIRST: "deploy writers first",
}

// OrderText returns, for example, "deploy servers first".
func OrderText(o api.Order) string { return orderTexts[o] }

// RolloutText returns the order and its condition, or "" for a safe change.
func RolloutText(r *api.Rollout) string {
	if r == nil {
		return ""
	}
	return OrderText(r.GetOrder()) + ". " + r.GetCondition()
}

// Census says how much a contract has, so that a pass shows what it covered.
func Census(c *shape.Contract, scope shape.Scope) string {
	var rpcs, messages, enums int
	for _, r := range c.RPCs {
		if scope.Has(r.Package()) {
			rpcs++
		}
	}
	for _, m := range c.Messages {
		if m.Origin != shape.External && scope.Has(m.Package) {
			messages++
		}
	}
	for _, e := range c.Enums {
		if scope.Has(e.Package) {
			enums++
		}
	}
	return Plural(rpcs, "rpc") + ", " + Plural(messages, "message") + ", " + Plural(enums, "enum")
}
