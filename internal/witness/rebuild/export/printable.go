package export

import (
	"cmp"
	"strconv"

	"google.golang.org/protobuf/types/descriptorpb"
)

// makePrintable spells out, as options in source form, the two facts of a field
// that would not survive printing and compiling again.
func makePrintable(messages []*descriptorpb.DescriptorProto, fields []*descriptorpb.FieldDescriptorProto) {
	for _, md := range messages {
		makePrintable(md.GetNestedType(), md.GetField())
		makePrintable(nil, md.GetExtension())
	}
	for _, fd := range fields {
		// The printer takes an empty JSON name for none.
		if fd.JsonName != nil && fd.GetJsonName() == "" {
			addOption(fd, "json_name").StringValue = []byte{}
		}
		if exact, ok := misreadFloat(fd); ok {
			fd.DefaultValue = nil
			addOption(fd, "default").IdentifierValue = new(strconv.FormatFloat(exact, 'g', -1, 64))
		}
	}
}

// misreadFloat returns a float's default if protoc would read its shortest
// spelling as another float. It rounds to a double first, and then again.
func misreadFloat(fd *descriptorpb.FieldDescriptorProto) (exact float64, isMisread bool) {
	if fd.GetType() != descriptorpb.FieldDescriptorProto_TYPE_FLOAT || fd.GetDefaultValue() == "nan" {
		return 0, false
	}
	// The only text that these refuse is that of no default, which gives zero for both.
	exact, _ = strconv.ParseFloat(fd.GetDefaultValue(), 32)
	double, _ := strconv.ParseFloat(fd.GetDefaultValue(), 64)
	return exact, float32(double) != float32(exact)
}

// addOption returns the new option, which has no value yet.
func addOption(fd *descriptorpb.FieldDescriptorProto, name string) *descriptorpb.UninterpretedOption {
	part := &descriptorpb.UninterpretedOption_NamePart{NamePart: &name, IsExtension: new(false)}
	option := &descriptorpb.UninterpretedOption{Name: []*descriptorpb.UninterpretedOption_NamePart{part}}
	fd.Options = cmp.Or(fd.Options, &descriptorpb.FieldOptions{})
	fd.Options.UninterpretedOption = append(fd.Options.UninterpretedOption, option)
	return option
}
