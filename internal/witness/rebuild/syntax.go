package rebuild

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/jsonenumvalueoptionspb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// chooseSyntax gives a file the oldest syntax, from proto3 on, that can say
// what it holds, so that the most compilers accept it.
func chooseSyntax(c *shape.Contract, fd *fileProto) {
	messages, enums := allTypes(fd)
	customJSON := slices.ContainsFunc(enums, hasCustomJSON)
	// proto2 lets JSON names clash, and an edition does so only on request.
	mayClash := slices.ContainsFunc(enums, isClosed) || slices.ContainsFunc(messages, hasClashingKeys)
	beyondProto3 := slices.ContainsFunc(messages, func(md *messageProto) bool { return needsEdition(c, md) })
	if !mayClash && !customJSON && !beyondProto3 && fd.Extension == nil {
		fd.Syntax = new("proto3")
		for _, md := range messages {
			respellInProto3(md)
		}
		return
	}
	fd.Syntax = new("editions")
	fd.Edition = descriptorpb.Edition_EDITION_2023.Enum()
	for _, md := range messages {
		md.ReservedName = onlyIdentifiers(md.ReservedName)
	}
	for _, ed := range enums {
		ed.ReservedName = onlyIdentifiers(ed.ReservedName)
	}
	if !mayClash && !customJSON {
		return
	}
	fd.Options = &descriptorpb.FileOptions{Features: &descriptorpb.FeatureSet{}}
	if mayClash {
		fd.Options.Features.JsonFormat = descriptorpb.FeatureSet_LEGACY_BEST_EFFORT.Enum()
	}
	if customJSON {
		fd.Edition = descriptorpb.Edition_EDITION_2026.Enum()
		fd.Dependency = append(fd.Dependency, jsonenumvalueoptionspb.E_Json.TypeDescriptor().ParentFile().Path())
		fd.Options.Features.EnforceNamingStyle = descriptorpb.FeatureSet_STYLE_LEGACY.Enum()
		fd.Options.Features.DefaultSymbolVisibility = descriptorpb.FeatureSet_VisibilityFeature_EXPORT_ALL.Enum()
	}
}

// onlyIdentifiers returns the names that an edition can reserve, since it writes
// them without quotes.
func onlyIdentifiers(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !protoreflect.Name(name).IsValid() })
}

// allTypes returns a file's messages and enums, nested ones included.
func allTypes(fd *fileProto) ([]*messageProto, []*enumProto) {
	messages, enums := slices.Clone(fd.MessageType), slices.Clone(fd.EnumType)
	for i := 0; i < len(messages); i++ {
		enums = append(enums, messages[i].EnumType...)
		messages = append(messages, messages[i].NestedType...)
	}
	return messages, enums
}

func isClosed(ed *enumProto) bool {
	return ed.GetOptions().GetFeatures().GetEnumType() == descriptorpb.FeatureSet_CLOSED
}

func hasCustomJSON(ed *enumProto) bool {
	return slices.ContainsFunc(ed.Value, func(vd *descriptorpb.EnumValueDescriptorProto) bool {
		return vd.Options != nil
	})
}

func hasClashingKeys(md *messageProto) bool {
	byDefault, inUse := map[string]bool{}, map[string]bool{}
	for _, fd := range md.Field {
		byDefault[shape.DefaultJSONName(fd.GetName())] = true
		inUse[fd.GetJsonName()] = true
	}
	return len(byDefault) < len(md.Field) || len(inUse) < len(md.Field)
}

func needsEdition(c *shape.Contract, md *messageProto) bool {
	if md.Extension != nil || md.ExtensionRange != nil {
		return true
	}
	return slices.ContainsFunc(md.Field, func(fd *fieldProto) bool {
		features := fd.GetOptions().GetFeatures()
		e := c.Enum(shape.Name(strings.TrimPrefix(fd.GetTypeName(), ".")))
		return fd.DefaultValue != nil ||
			e != nil && e.Closed ||
			features.GetFieldPresence() == descriptorpb.FeatureSet_LEGACY_REQUIRED ||
			features.GetMessageEncoding() == descriptorpb.FeatureSet_DELIMITED ||
			features.GetUtf8Validation() == descriptorpb.FeatureSet_NONE
	})
}

func respellInProto3(md *messageProto) {
	for _, fd := range md.Field {
		features := fd.GetOptions().GetFeatures()
		fd.Options = nil
		implicit := features.GetFieldPresence() == descriptorpb.FeatureSet_IMPLICIT
		singular := fd.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL
		switch {
		case features.GetRepeatedFieldEncoding() == descriptorpb.FeatureSet_EXPANDED:
			fd.Options = &descriptorpb.FieldOptions{Packed: new(false)}
		case implicit || md.GetOptions().GetMapEntry() || fd.OneofIndex != nil:
		case singular && fd.GetType() != descriptorpb.FieldDescriptorProto_TYPE_MESSAGE:
			// The descriptor of an optional field in proto3 has a oneof of its own.
			fd.Proto3Optional = new(true)
			fd.OneofIndex = new(int32(len(md.OneofDecl)))
			md.OneofDecl = append(md.OneofDecl, &descriptorpb.OneofDescriptorProto{Name: new("X_" + fd.GetName())})
		}
	}
}
