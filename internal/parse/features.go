package parse

import (
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// features are the edition features that show on the wire. proto2 and proto3
// are two more sets of defaults.
type features struct {
	presence      shape.Cardinality
	closedEnums   bool
	packed        bool
	uncheckedUTF8 bool
	delimited     bool
}

// scope is where a declaration stands.
type scope struct {
	name     shape.Name
	features features
}

func defaultFeatures(edition descriptorpb.Edition) features {
	switch edition {
	case descriptorpb.Edition_EDITION_PROTO2:
		return features{presence: shape.Optional, closedEnums: true, uncheckedUTF8: true}
	case descriptorpb.Edition_EDITION_PROTO3:
		return features{presence: shape.Implicit, packed: true}
	default:
		return features{presence: shape.Optional, packed: true}
	}
}

// editions lists what this package can read. A later edition may change a
// default, so it is refused rather than guessed at.
var editions = map[string]descriptorpb.Edition{
	"proto2": descriptorpb.Edition_EDITION_PROTO2,
	"proto3": descriptorpb.Edition_EDITION_PROTO3,
	"2023":   descriptorpb.Edition_EDITION_2023,
	"2024":   descriptorpb.Edition_EDITION_2024,
	"2026":   descriptorpb.Edition_EDITION_2026,
}

// isEdition tells the editions proper from proto2 and proto3.
func isEdition(edition descriptorpb.Edition) bool {
	return edition >= descriptorpb.Edition_EDITION_2023
}

// with returns the features of a child element that sets the given overrides.
func (fs features) with(set *descriptorpb.FeatureSet) features {
	if set == nil {
		return fs
	}
	switch set.GetFieldPresence() {
	case descriptorpb.FeatureSet_EXPLICIT:
		fs.presence = shape.Optional
	case descriptorpb.FeatureSet_IMPLICIT:
		fs.presence = shape.Implicit
	case descriptorpb.FeatureSet_LEGACY_REQUIRED:
		fs.presence = shape.Required
	case descriptorpb.FeatureSet_FIELD_PRESENCE_UNKNOWN:
	}
	if set.EnumType != nil {
		fs.closedEnums = set.GetEnumType() == descriptorpb.FeatureSet_CLOSED
	}
	if set.RepeatedFieldEncoding != nil {
		fs.packed = set.GetRepeatedFieldEncoding() == descriptorpb.FeatureSet_PACKED
	}
	if set.Utf8Validation != nil {
		fs.uncheckedUTF8 = set.GetUtf8Validation() == descriptorpb.FeatureSet_NONE
	}
	if set.MessageEncoding != nil {
		fs.delimited = set.GetMessageEncoding() == descriptorpb.FeatureSet_DELIMITED
	}
	return fs
}

// applyTo completes a field whose Cardinality so far reflects only its label,
// with Implicit standing for none.
func (fs features) applyTo(f *shape.Field) {
	if f.Cardinality == shape.Implicit {
		f.Cardinality = fs.presence
		if f.Oneof != 0 || f.IsExtension() {
			f.Cardinality = shape.Optional
		}
	}
	f.Packed = fs.packed
	f.Delimited = fs.delimited
	f.UncheckedUTF8 = fs.uncheckedUTF8
}
