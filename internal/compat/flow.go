package compat

import "github.com/wirefreeze/wirefreeze/internal/shape"

// Flow is the data that really passes between an old peer and a new one.
type Flow struct {
	// RPCs are on both sides. Messages travel by themselves, and go by their old names.
	RPCs, Messages []shape.Name
	// Outward is the way of requests and messages. Responses go the other way.
	Outward Direction
	// Latent also keeps the changes that hurt neither of the two, such as a
	// removed field.
	Latent bool
}

// flowPart says where in a flow a finding lies.
type flowPart struct {
	inRequests, inResponses, inMessages bool
	whole                               Impact
}

// Within returns the findings that hurt a flow, each cut down to the directions
// that the flow has. Equal cuts are one and the same Finding. The first call
// walks the types once; later ones cost little. It is for one goroutine.
func (r *Result) Within(flow Flow) []*Finding {
	if r.traffic == nil {
		r.traffic = newTraffic(r)
	}
	t := r.traffic
	if len(t.ofPair)+len(t.ofRPC) == 0 {
		return nil
	}
	var order []*Finding
	parts := map[*Finding]*flowPart{}
	part := func(f *Finding) *flowPart {
		if parts[f] == nil {
			parts[f], order = &flowPart{whole: f.Impact}, append(order, f)
		}
		return parts[f]
	}
	var requests, responses, messages []*node
	for _, name := range flow.RPCs {
		ends := t.ends(name)
		requests, responses = append(requests, ends[0]), append(responses, ends[1])
		for _, f := range t.ofRPC[name] {
			part(f).inRequests, part(f).inResponses = f.Site.Role != Response, f.Site.Role == Response
		}
	}
	for _, name := range flow.Messages {
		messages = append(messages, t.node(name, r.NewName(name)))
	}
	t.visit(requests, func(f *Finding) { part(f).inRequests = true })
	t.visit(responses, func(f *Finding) { part(f).inResponses = true })
	t.visit(messages, func(f *Finding) { part(f).inMessages = true })

	var findings []*Finding
	for _, f := range order {
		if cut := t.cut(f, *parts[f], flow); cut.Impact != (Impact{}) {
			findings = append(findings, cut)
		}
	}
	return findings
}

// NewName returns the name that an old type goes by on the new side.
func (r *Result) NewName(old shape.Name) shape.Name { return r.matching.currentName(old) }

// traffic is the pairs of types that meet on the wire, as far as they were asked for.
type traffic struct {
	*matching
	ofPair map[*pair][]*Finding
	ofRPC  map[shape.Name][]*Finding

	nodes    map[[2]shape.Name]*node
	payloads map[shape.Name][2]*node
	cuts     map[cutKey]*Finding
	walks    int
}

type node struct {
	pair *pair
	// same is the message of a node that has no pair, being alike on both sides.
	same     *shape.Message
	next     []*node
	expanded bool
	// walk is the last one that came by.
	walk int
}

type cutKey struct {
	finding *Finding
	part    flowPart
	impact  Impact
}

func newTraffic(r *Result) *traffic {
	t := &traffic{
		matching: r.matching, ofPair: map[*pair][]*Finding{}, ofRPC: map[shape.Name][]*Finding{},
		nodes: map[[2]shape.Name]*node{}, payloads: map[shape.Name][2]*node{}, cuts: map[cutKey]*Finding{},
	}
	harmful := map[string]*Finding{}
	for _, f := range r.Findings {
		switch {
		case f.Impact == (Impact{}):
		case f.rename != nil:
			t.ofPair[f.rename] = append(t.ofPair[f.rename], f)
		case f.Site.OldRPC != nil && f.Site.NewRPC != nil:
			t.ofRPC[f.Subject] = append(t.ofRPC[f.Subject], f)
		default:
			harmful[f.Digest] = f
		}
	}
	for _, p := range t.pairs {
		for _, f := range p.findings {
			// What differs in a retargeted pair is part of the finding that leads to it.
			if p.relation != retargeted && harmful[f.Digest] != nil {
				t.ofPair[p] = append(t.ofPair[p], harmful[f.Digest])
			}
		}
	}
	return t
}

func (t *traffic) ends(rpc shape.Name) [2]*node {
	ends, known := t.payloads[rpc]
	if !known {
		was, is := t.old.RPCs[rpc], t.new.RPCs[rpc]
		ends = [2]*node{t.node(was.Request.Message, is.Request.Message), t.node(was.Response.Message, is.Response.Message)}
		t.payloads[rpc] = ends
	}
	return ends
}

func (t *traffic) node(was, is shape.Name) *node {
	key := [2]shape.Name{was, is}
	if t.nodes[key] == nil {
		n := &node{pair: t.byName[key]}
		if n.pair == nil && was == is && t.new.Message(is) != nil {
			n.same = t.old.Message(was)
		}
		t.nodes[key] = n
	}
	return t.nodes[key]
}

// expand follows only the fields that both sides have.
func (t *traffic) expand(n *node) {
	n.expanded = true
	for i := 0; n.same != nil && i < len(n.same.Fields); i++ {
		if name := n.same.Fields[i].Type.Name; name != "" {
			n.next = append(n.next, t.node(name, name))
		}
	}
	for i := 0; n.pair != nil && i < len(n.pair.fields); i++ {
		was, is := n.pair.fields[i].old, n.pair.fields[i].new
		if entry := t.entries[[2]*shape.Field{was, is}]; entry != nil {
			n.next = append(n.next, t.entryNode(entry))
		} else if was != nil && is != nil && was.Type.Name != "" && is.Type.Name != "" {
			n.next = append(n.next, t.node(was.Type.Name, is.Type.Name))
		}
	}
}

// entryNode keeps one node to a pair, so that a walk through a recursion ends.
func (t *traffic) entryNode(entry *pair) *node {
	if entry.node == nil {
		entry.node = &node{pair: entry}
	}
	return entry.node
}

func (t *traffic) visit(pending []*node, found func(*Finding)) {
	t.walks++
	for len(pending) > 0 {
		n := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; n.walk == t.walks {
			continue
		}
		if n.walk = t.walks; !n.expanded {
			t.expand(n)
		}
		if pending = append(pending, n.next...); n.pair != nil {
			for _, f := range t.ofPair[n.pair] {
				found(f)
			}
		}
	}
}

func (t *traffic) cut(f *Finding, part flowPart, flow Flow) *Finding {
	var kept [directionCount]bool
	kept[flow.Outward], kept[OldToNew+NewToOld-flow.Outward], kept[Latent] = part.inRequests || part.inMessages, part.inResponses, flow.Latent
	key := cutKey{f, part, f.Impact}
	for e := range key.impact {
		for d := range key.impact[e] {
			if !kept[d] {
				key.impact[e][d] = Safe
			}
		}
	}
	if t.cuts[key] == nil {
		cut := *f
		cut.Impact, cut.flow, t.cuts[key] = key.impact, &part, &cut
	}
	return t.cuts[key]
}
