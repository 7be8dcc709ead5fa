package oracle_test

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/wirefreeze/wirefreeze/internal/compat"
)

const (
	messagesPerChannel = 5
	messageDepth       = 3
)

// channel is a message that one side writes, and what the other reads it as.
type channel struct {
	from, to protoreflect.MessageDescriptor
}

// channels has the messages that kept their name, and those of the rpcs that
// kept their path. Others travel only inside these.
func channels(writer, reader *peer) (found []channel) {
	add := func(from, to typeRef) {
		if c := (channel{writer.descriptorOf(from), reader.descriptorOf(to)}); !slices.Contains(found, c) {
			found = append(found, c)
		}
	}
	for _, m := range writer.messages {
		other := reader.messageModels[protoreflect.FullName(writer.fullName(&m.declaration))]
		if other == nil {
			continue
		}
		// A name connects two different types only if nothing else leads to them.
		hasStayed := m.id == other.id && m.returns == other.returns
		if hasStayed || writer.isRoot(m.id) && reader.isRoot(other.id) && !other.wasHeld {
			add(m.ref(), other.ref())
		}
	}
	for _, r := range writer.rpcs {
		if other, ok := reader.serves(writer.pkg, r); ok {
			add(r.request, other.request)
			add(r.response, other.response)
		}
	}
	return found
}

// serves returns the rpc at the path that r has in pkg.
func (s *schema) serves(pkg string, r rpc) (rpc, bool) {
	i := slices.IndexFunc(s.rpcs, func(other rpc) bool { return other.service == r.service && other.name == r.name })
	if i < 0 || s.pkg != pkg {
		return rpc{}, false
	}
	return s.rpcs[i], true
}

// failedCall returns an rpc that an old client can no longer call, or "".
func failedCall(before, after *schema) string {
	for _, r := range before.rpcs {
		other, served := after.serves(before.pkg, r)
		if !served || other.clientStreams != r.clientStreams || other.serverStreams != r.serverStreams {
			return r.service + "." + r.name
		}
	}
	return ""
}

func (s *schema) hasGroup() bool {
	return slices.ContainsFunc(s.messages, func(m *message) bool {
		return slices.ContainsFunc(m.fields, func(f field) bool { return s.isGroup(m, &f) })
	})
}

// exchange sends random messages over every channel, and returns the first harm.
func exchange(d dice, j judge, e compat.Encoding) (count int, harm error) {
	writer, reader := j.writer, j.reader
	c := composer{dice: d, peer: writer, anyText: e == compat.Binary}
	j.json = e != compat.Binary
	// Told to emit field names, Go gives a group its message's name instead,
	// which the specification does not allow.
	mayEmitNames := !writer.hasGroup()
	for _, ch := range channels(writer, reader) {
		for range messagesPerChannel {
			count++
			sent := c.compose(ch.from, messageDepth)
			got := dynamicpb.NewMessage(ch.to)
			var payload []byte
			if e == compat.Binary {
				payload = must(proto.MarshalOptions{Deterministic: true}.Marshal(sent.Interface()))
				harm = proto.UnmarshalOptions{Resolver: reader.types}.Unmarshal(payload, got)
			} else {
				j.fieldNames = mayEmitNames && d.oneIn(3)
				write := protojson.MarshalOptions{Resolver: writer.types, UseProtoNames: j.fieldNames}
				read := protojson.UnmarshalOptions{Resolver: reader.types, DiscardUnknown: e == compat.JSON}
				payload = must(write.Marshal(sent.Interface()))
				harm = read.Unmarshal(payload, got)
			}
			if harm == nil {
				harm = j.message(sent, got)
			}
			if harm != nil {
				return count, fmt.Errorf("%w, when %s sends %#q", harm, ch.from.FullName(), payload)
			}
		}
	}
	return count, nil
}
