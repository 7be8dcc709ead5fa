package parse

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// The encoded form of a File is for a cache that only this very program reads,
// so it has no version. It is written by hand because a warm check does little
// else but decode it. It leaves out the path, so that equal files share it.

// Encode returns the file's facts as bytes.
func (f *File) Encode() []byte {
	c := &codec{}
	c.file(f)
	return c.out
}

// Decode is the reverse of Encode, and reports whether data was well formed. The
// file's strings are parts of data.
func Decode(path, data string) (*File, bool) {
	c := &codec{reading: true, in: data, path: path}
	f := &File{Path: path}
	c.file(f)
	return f, !c.failed && c.in == ""
}

// codec goes through a File once for both directions, so that they cannot
// disagree. When writing, it changes nothing.
type codec struct {
	reading bool
	// out is what has been written.
	out []byte
	// in is what is left to read, and path goes into each position that is read.
	in, path string
	failed   bool
}

// fail ends the reading: every later value is zero.
func (c *codec) fail() {
	c.failed = true
	c.in = ""
}

// unsigned writes n as a varint and returns it, or reads one and returns that.
func (c *codec) unsigned(n uint32) uint32 {
	if !c.reading {
		c.out = binary.AppendUvarint(c.out, uint64(n))
		return n
	}
	n = 0
	for i := 0; i < len(c.in) && i < binary.MaxVarintLen32; i++ {
		n |= uint32(c.in[i]&0x7f) << (7 * i)
		if c.in[i] < 0x80 {
			c.in = c.in[i+1:]
			return n
		}
	}
	c.fail()
	return 0
}

// length is unsigned for a length. It refuses one that the rest of the input
// cannot hold.
func (c *codec) length(n int) int {
	n = int(c.unsigned(uint32(n)))
	if c.reading && (n > len(c.in) || n < 0) {
		c.fail()
		return 0
	}
	return n
}

func codeNumber[T ~int32 | ~uint8](c *codec, n *T) {
	value := c.unsigned(uint32(*n))
	if c.reading {
		*n = T(value)
	}
}

func codeText[T ~string](c *codec, text *T) {
	n := c.length(len(*text))
	if c.reading {
		*text = T(c.in[:n])
		c.in = c.in[n:]
	} else {
		c.out = append(c.out, *text...)
	}
}

func codeList[S ~[]T, T any](c *codec, list *S, each func(*codec, *T)) {
	n := c.length(len(*list))
	if c.reading && n > 0 {
		*list = make(S, n)
	}
	for i := range *list {
		each(c, &(*list)[i])
	}
}

func (c *codec) flags(flags ...*bool) {
	var bits uint32
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	bits = c.unsigned(bits)
	if c.reading {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

func (c *codec) pos(p *shape.Pos) {
	if c.reading {
		p.File = c.path
	}
	codeNumber(c, &p.Line)
	codeNumber(c, &p.Column)
}

func (c *codec) file(f *File) {
	codeText(c, &f.Package)
	codeList(c, &f.Imports, func(c *codec, i *Import) {
		codeText(c, &i.Path)
		c.flags(&i.Public)
		c.pos(&i.Pos)
	})
	codeList(c, &f.Messages, func(c *codec, m **shape.Message) {
		if c.reading {
			*m = &shape.Message{Package: f.Package}
		}
		c.message(*m)
	})
	codeList(c, &f.Enums, func(c *codec, e *Enum) {
		if c.reading {
			e.Enum = &shape.Enum{Package: f.Package}
		}
		codeNumber(c, &e.First)
		c.enum(e.Enum)
	})
	codeList(c, &f.Extensions, func(c *codec, x *Extension) {
		codeText(c, &x.Extendee)
		c.field(&x.Field)
	})
	codeList(c, &f.Services, func(c *codec, s *Service) {
		codeText(c, &s.Name)
		codeList(c, &s.RPCs, (*codec).rpc)
		c.pos(&s.Pos)
	})
	c.families(f)
}

// families codes the names in order, so that equal files give equal bytes, and
// then the facts of each.
func (c *codec) families(f *File) {
	var families []shape.Family
	if !c.reading {
		families = slices.Sorted(maps.Keys(f.Facts))
	}
	codeList(c, &families, codeText[shape.Family])
	if c.reading && len(families) > 0 {
		f.Facts = make(map[shape.Family][]shape.Fact, len(families))
	}
	for _, family := range families {
		facts := f.Facts[family]
		codeList(c, &facts, (*codec).fact)
		if c.reading {
			f.Facts[family] = facts
		}
	}
}

func (c *codec) fact(fact *shape.Fact) {
	codeText(c, &fact.Subject)
	codeText(c, &fact.Text)
	c.pos(&fact.Pos)
}

func (c *codec) message(m *shape.Message) {
	codeText(c, &m.Name)
	codeList(c, &m.Fields, (*codec).field)
	c.reserved(&m.Reserved)
	codeList(c, &m.ExtensionRanges, (*codec).span)
	c.flags(&m.MessageSet, &m.Editions)
	c.pos(&m.Pos)
}

func (c *codec) field(f *shape.Field) {
	codeText(c, &f.Name)
	codeText(c, &f.JSONName)
	codeNumber(c, &f.Number)
	codeNumber(c, &f.Oneof)
	codeNumber(c, &f.Type.Kind)
	codeText(c, &f.Type.Name)
	codeNumber(c, &f.Key)
	codeNumber(c, &f.Cardinality)
	c.flags(&f.Packed, &f.Delimited, &f.UncheckedUTF8, &f.AloneInOneof)
	codeText(c, &f.Default)
	codeText(c, &f.Package)
	c.pos(&f.Pos)
}

func (c *codec) enum(e *shape.Enum) {
	codeText(c, &e.Name)
	codeList(c, &e.Values, func(c *codec, v *shape.Value) {
		codeNumber(c, &v.Number)
		codeText(c, &v.Name)
		codeList(c, &v.Aliases, codeText[string])
		codeText(c, &v.JSONName)
		c.pos(&v.Pos)
	})
	c.reserved(&e.Reserved)
	c.flags(&e.Closed, &e.Editions)
	c.pos(&e.Pos)
}

func (c *codec) rpc(r *shape.RPC) {
	codeText(c, &r.Name)
	codeText(c, &r.Request.Message)
	codeText(c, &r.Response.Message)
	c.flags(&r.Request.Stream, &r.Response.Stream)
	codeNumber(c, &r.Idempotency)
	c.pos(&r.Pos)
}

func (c *codec) reserved(r *shape.Reserved) {
	codeList(c, &r.Numbers, (*codec).span)
	codeList(c, &r.Names, codeText[string])
}

func (c *codec) span(r *shape.Range) {
	codeNumber(c, &r.Low)
	codeNumber(c, &r.High)
}
