package rebuild

import (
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
		layout:   layout{c, map[shape.Name]*unit{}},
		builtIn:  map[*unit][]string{},
		stubs:    map[shape.Name]bool{},
		files:    map[string]*fileProto{},
		messages: map[shape.Name]*messageProto{},
	}
	b.survey()
	if err := b.separate(); err != nil {
		return nil, nil, err
	}
	b.pathOf = b.paths()
	b.declareMessages()
	b.declareEnums()
	b.declareServices()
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
		fd.Dependency = slices.Compact(fd.Dependency)
		files = append(files, fd)
	}
	return files, slices.Sorted(maps.Keys(b.stubs)), nil
}

type fileBuilder struct {
	layout
	// builtIn has the files of protobuf's own that each unit needs.
	builtIn  map[*unit][]string
	stubs    map[shape.Name]bool
	pathOf   map[*unit]string
	files    map[string]*fileProto
	messages map[shape.Name]*messageProto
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

func (b *fileBuilder) file(u *unit) *fileProto {
	path := b.pathOf[u]
	if b.files[path] == nil {
		b.files[path] = &fileProto{Name: &path}
		if u.pkg != "" {
			b.files[path].Package = new(string(u.pkg))
		}
	}
	return b.files[path]
}

// scope returns the message with a name, which is an empty one if the contract
// has only what is nested in it.
func (b *fileBuilder) scope(name shape.Name, u *unit) *messageProto {
	if b.messages[name] != nil {
		return b.messages[name]
	}
	md := &messageProto{Name: new(name.Short())}
	if m := b.contract.Message(name); m != nil {
		md = message(b.contract, m)
		md.ReservedName = m.Reserved.Names
		for _, r := range m.Reserved.Numbers {
			reserved := &descriptorpb.DescriptorProto_ReservedRange{Start: new(r.Low), End: new(r.High + 1)}
			md.ReservedRange = append(md.ReservedRange, reserved)
		}
	} else if b.contract.Messages[name] != nil {
		// It is known only by its extensions, so it allows any.
		md.ExtensionRange = append(md.ExtensionRange, extensionRange(shape.Range{Low: 1, High: shape.MaxFieldNumber}))
	}
	b.messages[name] = md
	home := b.containerOf(name, u)
	*home.messages = append(*home.messages, md)
	return md
}

// container is the lists of declarations in a file or in a message.
type container struct {
	messages   *[]*messageProto
	enums      *[]*enumProto
	extensions *[]*fieldProto
}

// containerOf returns where a name is declared: at the top level of its file, or in its parent.
func (b *fileBuilder) containerOf(name shape.Name, u *unit) container {
	if name.Parent() == u.pkg || name.Parent() == "" {
		fd := b.file(u)
		return container{&fd.MessageType, &fd.EnumType, &fd.Extension}
	}
	parent := b.scope(name.Parent(), u)
	return container{&parent.NestedType, &parent.EnumType, &parent.Extension}
}

// declareMessages also declares the stubs and the extensions.
func (b *fileBuilder) declareMessages() {
	names := slices.Collect(maps.Keys(b.contract.Messages))
	names = slices.AppendSeq(names, maps.Keys(b.stubs))
	slices.Sort(names)
	for _, name := range names {
		if protobufFile(name) == "" {
			b.scope(name, b.typeUnit(name))
		}
		m := b.contract.Messages[name]
		if m == nil {
			continue
		}
		for i := range m.Fields {
			if f := &m.Fields[i]; f.IsExtension() {
				home := b.containerOf(f.FullName(""), b.extensionUnit(f))
				*home.extensions = append(*home.extensions, extension(b.contract, f, name))
			}
		}
	}
}

func (b *fileBuilder) declareEnums() {
	for _, name := range slices.Sorted(maps.Keys(b.contract.Enums)) {
		if protobufFile(name) != "" {
			continue
		}
		e := b.contract.Enums[name]
		ed := enum(e)
		ed.ReservedName = e.Reserved.Names
		for _, r := range e.Reserved.Numbers {
			reserved := &descriptorpb.EnumDescriptorProto_EnumReservedRange{Start: new(r.Low), End: new(r.High)}
			ed.ReservedRange = append(ed.ReservedRange, reserved)
		}
		home := b.containerOf(name, b.typeUnit(name))
		*home.enums = append(*home.enums, ed)
	}
}

func (b *fileBuilder) declareServices() {
	services := map[shape.Name]*descriptorpb.ServiceDescriptorProto{}
	for _, name := range slices.Sorted(maps.Keys(b.contract.RPCs)) {
		r := b.contract.RPCs[name]
		service := services[r.Service()]
		if service == nil {
			service = &descriptorpb.ServiceDescriptorProto{Name: new(r.Service().Short())}
			services[r.Service()] = service
			fd := b.file(b.serviceUnit(r))
			fd.Service = append(fd.Service, service)
		}
		service.Method = append(service.Method, method(r))
	}
}
