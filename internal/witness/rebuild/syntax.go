package rebuild

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/jsonenumvalueoptionspb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// chooseSyntax gives a file the oldest syntax, from proto3 on, that can say
// what it holds, so that the most compilers accept it.
func chooseSyntax(c *shape.Contract, fd *descriptorpb.FileDescriptorProto) {
	messages, enums := slices.Clone(fd.MessageType), slices.Clone(fd.EnumType)
	for i := 0; i < len(messages); i++ {
		messages, enums = append(messages, messages[i].NestedType...), append(enums, messages[i].EnumType...)
	}
	closed := slices.ContainsFunc(enums, func(ed *descriptorpb.EnumDescriptorProto) bool { return ed.GetOptions().GetFeatures() != nil })
	customJSON := slices.ContainsFunc(enums, func(ed *descriptorpb.EnumDescriptorProto) bool {
		return slices.ContainsFunc(ed.Value, func(vd *descriptorpb.EnumValueDescriptorProto) bool { return vd.Options != nil })
	})
	// proto2 lets JSON names clash, and an edition does so only on request.
	mayClash := closed || slices.ContainsFunc(messages, hasClashingKeys)
	if !mayClash && !customJSON && fd.Extension == nil && !slices.ContainsFunc(messages, func(md *descriptorpb.DescriptorProto) bool { return needsEdition(c, md) }) {
		fd.Syntax = new("proto3")
		for _, md := range messages {
			respellInProto3(md)
		}
		return
	}
	fd.Syntax, fd.Edition = new("editions"), descriptorpb.Edition_EDITION_2023.Enum()
	fd.Options = &descriptorpb.FileOptions{Features: &descriptorpb.FeatureSet{}}
	if mayClash {
		fd.Options.Features.JsonFormat = descriptorpb.FeatureSet_LEGACY_BEST_EFFORT.Enum()
	}
	if customJSON {
		fd.Edition, fd.Dependency = descriptorpb.Edition_EDITION_2026.Enum(), append(fd.Dependency, jsonenumvalueoptionspb.E_Json.TypeDescriptor().ParentFile().Path())
		fd.Options.Features.EnforceNamingStyle = descriptorpb.FeatureSet_STYLE_LEGACY.Enum()
		fd.Options.Features.DefaultSymbolVisibility = descriptorpb.FeatureSet_VisibilityFeature_EXPORT_ALL.Enum()
	}
	if !mayClash && !customJSON {
		fd.Options = nil
	}
}

func hasClashingKeys(md *descriptorpb.DescriptorProto) bool {
	byDefault, inUse := map[string]bool{}, map[string]bool{}
	for _, fd := range md.Field {
		byDefault[shape.DefaultJSONName(fd.GetName())], inUse[fd.GetJsonName()] = true, true
	}
	return len(byDefault) < len(md.Field) || len(inUse) < len(md.Field)
}

func needsEdition(c *shape.Contract, md *descriptorpb.DescriptorProto) bool {
	return md.Extension != nil || md.ExtensionRange != nil || slices.ContainsFunc(md.Field, func(fd *descriptorpb.FieldDescriptorProto) bool {
		features, e := fd.GetOptions().GetFeatures(), c.Enum(shape.Name(strings.TrimPrefix(fd.GetTypeName(), ".")))
		return fd.DefaultValue != nil || e != nil && e.Closed || features.GetFieldPresence() == descriptorpb.FeatureSet_LEGACY_REQUIRED ||
			features.GetMessageEncoding() == descriptorpb.FeatureSet_DELIMITED || features.GetUtf8Validation() == descriptorpb.FeatureSet_NONE
	})
}

func respellInProto3(md *descriptorpb.DescriptorProto) {
	for _, fd := range md.Field {
		features := fd.GetOptions().GetFeatures()
		switch fd.Options = nil; {
		case features.GetRepeatedFieldEncoding() == descriptorpb.FeatureSet_EXPANDED:
			fd.Options = &descriptorpb.FieldOptions{Packed: new(false)}
		case features.GetFieldPresence() == descriptorpb.FeatureSet_IMPLICIT || md.GetOptions().GetMapEntry() || fd.OneofIndex != nil:
		case fd.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL && fd.GetType() != descriptorpb.FieldDescriptorProto_TYPE_MESSAGE:
			fd.Proto3Optional, fd.OneofIndex = new(true), new(int32(len(md.OneofDecl)))
			md.OneofDecl = append(md.OneofDecl, &descriptorpb.OneofDescriptorProto{Name: new("X_" + fd.GetName())})
		}
	}
}
