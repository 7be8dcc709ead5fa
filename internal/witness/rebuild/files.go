package rebuild

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// Files returns a contract as files that a compiler accepts, in order of name.
// They import protobuf's own files, and do not include them. A type that is
// known by name alone becomes an empty message, and is listed in stubs.
func Files(c *shape.Contract) (files []*descriptorpb.FileDescriptorProto, stubs []shape.Name, err error) {
	b := &fileBuilder{
		layout: layout{c, map[shape.Name]*unit{}}, builtIn: map[*unit][]string{},
		messages: map[shape.Name]*descriptorpb.DescriptorProto{}, files: map[string]*descriptorpb.FileDescriptorProto{}, stubs: map[shape.Name]bool{},
	}
	b.survey()
	if err := b.separate(); err != nil {
		return nil, nil, err
	}
	b.pathOf = b.paths()
	b.declare()
	for _, u := range b.units {
		fd := b.file(u)
		fd.Dependency = append(fd.Dependency, b.builtIn[u]...)
		for used := range u.uses {
			if b.pathOf[used] != fd.GetName() {
				fd.Dependency = append(fd.Dependency, b.pathOf[used])
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		fd := b.files[name]
		chooseSyntax(c, fd)
		slices.Sort(fd.Dependency)
		fd.Dependency, files = slices.Compact(fd.Dependency), append(files, fd)
	}
	return files, slices.Sorted(maps.Keys(b.stubs)), nil
}

type fileBuilder struct {
	layout
	// builtIn has the files of protobuf's own that each unit needs.
	builtIn  map[*unit][]string
	stubs    map[shape.Name]bool
	pathOf   map[*unit]string
	files    map[string]*descriptorpb.FileDescriptorProto
	messages map[shape.Name]*descriptorpb.DescriptorProto
}

// protobufFile returns the file of protobuf's own that declares a name, or "".
func protobufFile(name shape.Name) string {
	if _, within := name.Within(shape.WellKnownPackage); within {
		if d, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name)); err == nil {
			return d.ParentFile().Path()
		}
	}
	return ""
}

func (b *fileBuilder) extensionUnit(f *shape.Field) *unit {
	return b.unit(f.FullName(""), group{pkg: f.Package})
}

func (b *fileBuilder) serviceUnit(r *shape.RPC) *unit {
	return b.unit(r.Service(), group{pkg: r.Package()})
}

// survey finds the units, and what each uses.
func (b *fileBuilder) survey() {
	use := func(by *unit, name shape.Name) {
		if path := protobufFile(name); path != "" {
			b.builtIn[by] = append(b.builtIn[by], path)
		} else if name != "" {
			by.uses[b.typeUnit(name)] = true
			if b.contract.Message(name) == nil && b.contract.Enum(name) == nil {
				b.stubs[name] = true
			}
		}
	}
	for name := range b.contract.Enums {
		if protobufFile(name) == "" {
			b.typeUnit(name)
		}
	}
	for name, m := range b.contract.Messages {
		for i := range m.Fields {
			if f := &m.Fields[i]; f.IsExtension() {
				use(b.extensionUnit(f), name)
				use(b.extensionUnit(f), f.Type.Name)
			} else if protobufFile(name) == "" {
				use(b.typeUnit(name), f.Type.Name)
			}
		}
		if protobufFile(name) == "" {
			b.typeUnit(name)
		}
	}
	for _, r := range b.contract.RPCs {
		use(b.serviceUnit(r), r.Request.Message)
		use(b.serviceUnit(r), r.Response.Message)
	}
}

func (b *fileBuilder) file(u *unit) *descriptorpb.FileDescriptorProto {
	path := b.pathOf[u]
	if b.files[path] == nil {
		b.files[path] = &descriptorpb.FileDescriptorProto{Name: &path}
		if u.pkg != "" {
			b.files[path].Package = new(string(u.pkg))
		}
	}
	return b.files[path]
}

// scope returns the message with a name, which is an empty one if the contract
// has only what is nested in it.
func (b *fileBuilder) scope(name shape.Name, u *unit) *descriptorpb.DescriptorProto {
	if b.messages[name] != nil {
		return b.messages[name]
	}
	md := &descriptorpb.DescriptorProto{Name: new(name.Short())}
	if m := b.contract.Message(name); m != nil {
		md = message(b.contract, m)
		md.ReservedName = m.Reserved.Names
		for _, r := range m.Reserved.Numbers {
			md.ReservedRange = append(md.ReservedRange, &descriptorpb.DescriptorProto_ReservedRange{Start: new(r.Low), End: new(r.High + 1)})
		}
	} else if b.contract.Messages[name] != nil {
		md.ExtensionRange = []*descriptorpb.DescriptorProto_ExtensionRange{{Start: new(int32(1)), End: new(int32(shape.MaxFieldNumber + 1))}}
	}
	b.messages[name] = md
	put(b, name, u, md, &b.file(u).MessageType, func(parent *descriptorpb.DescriptorProto) *[]*descriptorpb.DescriptorProto { return &parent.NestedType })
	return md
}

// put adds a declaration to the top level of its file, or to its parent.
func put[T any](b *fileBuilder, name shape.Name, u *unit, declaration T, list *[]T, nested func(*descriptorpb.DescriptorProto) *[]T) {
	if name.Parent() != u.pkg && name.Parent() != "" {
		list = nested(b.scope(name.Parent(), u))
	}
	*list = append(*list, declaration)
}

func (b *fileBuilder) declare() {
	c := b.contract
	for _, name := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(c.Messages)), maps.Keys(b.stubs)))) {
		if protobufFile(name) == "" {
			b.scope(name, b.typeUnit(name))
		}
		for i := 0; c.Messages[name] != nil && i < len(c.Messages[name].Fields); i++ {
			if f := &c.Messages[name].Fields[i]; f.IsExtension() {
				fd, u := field(c, f), b.extensionUnit(f)
				fd.Extendee = new("." + string(name))
				put(b, f.FullName(""), u, fd, &b.file(u).Extension, func(parent *descriptorpb.DescriptorProto) *[]*descriptorpb.FieldDescriptorProto {
					return &parent.Extension
				})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Enums)) {
		if e := c.Enums[name]; protobufFile(name) == "" {
			ed, u := enum(e), b.typeUnit(name)
			ed.ReservedName = e.Reserved.Names
			for _, r := range e.Reserved.Numbers {
				ed.ReservedRange = append(ed.ReservedRange, &descriptorpb.EnumDescriptorProto_EnumReservedRange{Start: new(r.Low), End: new(r.High)})
			}
			put(b, name, u, ed, &b.file(u).EnumType, func(parent *descriptorpb.DescriptorProto) *[]*descriptorpb.EnumDescriptorProto {
				return &parent.EnumType
			})
		}
	}
	services := map[shape.Name]*descriptorpb.ServiceDescriptorProto{}
	for _, r := range slices.SortedFunc(maps.Values(c.RPCs), func(a, b *shape.RPC) int { return cmp.Compare(a.Name, b.Name) }) {
		if fd := b.file(b.serviceUnit(r)); services[r.Service()] == nil {
			services[r.Service()] = &descriptorpb.ServiceDescriptorProto{Name: new(r.Service().Short())}
			fd.Service = append(fd.Service, services[r.Service()])
		}
		services[r.Service()].Method = append(services[r.Service()].Method, method(r))
	}
}

func method(r *shape.RPC) *descriptorpb.MethodDescriptorProto {
	md := &descriptorpb.MethodDescriptorProto{
		Name: new(r.Name.Short()), InputType: new("." + string(r.Request.Message)), OutputType: new("." + string(r.Response.Message)),
		ClientStreaming: new(r.Request.Stream), ServerStreaming: new(r.Response.Stream),
	}
	if r.Idempotency != shape.IdempotencyUnknown {
		md.Options = &descriptorpb.MethodOptions{IdempotencyLevel: descriptorpb.MethodOptions_IdempotencyLevel(r.Idempotency).Enum()}
	}
	return md
}
