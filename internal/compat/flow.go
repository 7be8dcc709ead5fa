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
	// whole is the finding's impact before it was cut down.
	whole Impact
}

// Within returns the findings that hurt a flow, each cut down to the directions
// that the flow has. Equal cuts are one and the same Finding. The first call
// walks the types once; later ones cost little. It is not safe for concurrent use.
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
			parts[f] = &flowPart{whole: f.Impact}
			order = append(order, f)
		}
		return parts[f]
	}
	var requests, responses, messages []*node
	for _, name := range flow.RPCs {
		payloads := t.payloadsOf(name)
		requests = append(requests, payloads.request)
		responses = append(responses, payloads.response)
		for _, f := range t.ofRPC[name] {
			part(f).inRequests = f.Site.Payload != Response
			part(f).inResponses = f.Site.Payload == Response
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

// traffic is the graph of the types that stand in each other's places on the
// wire. It grows as flows reach further into it.
type traffic struct {
	*matching
	// ofPair and ofRPC have the findings that are not safe.
	ofPair map[*pair][]*Finding
	ofRPC  map[shape.Name][]*Finding

	nodes    map[namePair]*node
	payloads map[shape.Name]payloadNodes
	cuts     map[cutKey]*Finding
	walks    int
}

// payloadNodes are where the walks from one rpc start.
type payloadNodes struct{ request, response *node }

// node is an old type and the new type in its place.
type node struct {
	pair *pair
	// same is the message of a node that has no pair, being alike on both sides.
	same     *shape.Message
	next     []*node
	expanded bool
	// lastWalk is the number of the last walk that visited the node.
	lastWalk int
}

type cutKey struct {
	finding *Finding
	part    flowPart
	impact  Impact
}

func newTraffic(r *Result) *traffic {
	t := &traffic{
		matching: r.matching,
		ofPair:   map[*pair][]*Finding{},
		ofRPC:    map[shape.Name][]*Finding{},
		nodes:    map[namePair]*node{},
		payloads: map[shape.Name]payloadNodes{},
		cuts:     map[cutKey]*Finding{},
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

func (t *traffic) payloadsOf(rpc shape.Name) payloadNodes {
	payloads, known := t.payloads[rpc]
	if !known {
		was, is := t.old.RPCs[rpc], t.new.RPCs[rpc]
		payloads.request = t.node(was.Request.Message, is.Request.Message)
		payloads.response = t.node(was.Response.Message, is.Response.Message)
		t.payloads[rpc] = payloads
	}
	return payloads
}

func (t *traffic) node(was, is shape.Name) *node {
	key := namePair{was, is}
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
	if n.same != nil {
		for i := range n.same.Fields {
			if name := n.same.Fields[i].Type.Name; name != "" {
				n.next = append(n.next, t.node(name, name))
			}
		}
	}
	if n.pair == nil {
		return
	}
	for _, field := range n.pair.fields {
		was, is := field.old, field.new
		if entry := t.entries[fieldPair{was, is}]; entry != nil {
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

// visit calls found for each finding in the pending nodes, and in all that they lead to.
func (t *traffic) visit(pending []*node, found func(*Finding)) {
	t.walks++
	for len(pending) > 0 {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if n.lastWalk == t.walks {
			continue
		}
		n.lastWalk = t.walks
		if !n.expanded {
			t.expand(n)
		}
		pending = append(pending, n.next...)
		if n.pair != nil {
			for _, f := range t.ofPair[n.pair] {
				found(f)
			}
		}
	}
}

// cut returns a copy of f that is safe in each direction that the flow does not have.
func (t *traffic) cut(f *Finding, part flowPart, flow Flow) *Finding {
	var kept [directionCount]bool
	kept[flow.Outward] = part.inRequests || part.inMessages
	kept[flow.Outward.opposite()] = part.inResponses
	kept[Latent] = flow.Latent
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
		cut.Impact = key.impact
		cut.flow = &part
		t.cuts[key] = &cut
	}
	return t.cuts[key]
}
