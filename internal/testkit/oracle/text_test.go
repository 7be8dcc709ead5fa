package oracle_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

const fileName = "shop.proto"

// printer spells a schema as a .proto file.
type printer struct {
	*schema
	out   strings.Builder
	depth int
}

func (p *printer) line(format string, args ...any) {
	if format == "}" {
		p.depth--
	}
	p.out.WriteString(strings.Repeat("  ", p.depth))
	fmt.Fprintf(&p.out, format+"\n", args...)
	if strings.HasSuffix(format, "{") {
		p.depth++
	}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (f features) presence() string {
	return "features.field_presence = " + either(f.implicit, "IMPLICIT", "EXPLICIT")
}

func (f features) openness() string {
	return "features.enum_type = " + either(f.closed, "CLOSED", "OPEN")
}

func (f features) packing() string {
	return "features.repeated_field_encoding = " + either(f.expanded, "EXPANDED", "PACKED")
}

func (f features) checking() string {
	return "features.utf8_validation = " + either(f.unchecked, "NONE", "VERIFY")
}

func (f features) framing() string {
	return "features.message_encoding = " + either(f.delimited, "DELIMITED", "LENGTH_PREFIXED")
}

// featureOptions spell each feature as an option.
var featureOptions = []func(features) string{
	features.presence, features.openness, features.packing, features.checking, features.framing,
}

func (s *schema) text() string {
	p := &printer{schema: s}
	p.line("%s = %q;", either(s.syntax.isEdition(), "edition", "syntax"), s.syntax)
	p.line("package %s;", s.pkg)
	for _, path := range s.imports() {
		p.line("import %q;", path)
	}
	if slices.ContainsFunc(s.enums, func(e *enum) bool {
		return slices.ContainsFunc(e.values, func(v value) bool { return v.jsonName != "" })
	}) {
		p.line(`import option "google/protobuf/json_options.proto";`)
	}
	for _, feature := range featureOptions {
		if s.syntax.isEdition() && feature(s.fileWide) != feature(features{}) {
			p.line("option %s;", feature(s.fileWide))
		}
	}
	if s.hasFreeStyle && s.syntax.isEdition() && s.syntax != edition2023 {
		p.line("option features.enforce_naming_style = STYLE_LEGACY;")
	}
	p.types(&message{})
	for _, m := range s.messages {
		for i := range m.fields {
			if m.fields[i].extension {
				p.line("extend %s {", s.typeName(m.ref()))
				p.field(&m.fields[i])
				p.line("}")
			}
		}
	}
	p.services()
	return p.out.String()
}

func (p *printer) types(scope *message) {
	for _, m := range p.messages {
		isGroup := func(f field) bool { return p.syntax == proto2 && f.typ.id == m.id && f.delimited }
		if m.parent == scope.id && !slices.ContainsFunc(scope.fields, isGroup) {
			p.line("message %s {", m.name)
			p.body(m)
		}
	}
	for _, e := range p.enums {
		if e.parent == scope.id {
			p.enumBlock(e)
		}
	}
}

func (p *printer) body(m *message) {
	oneof := ""
	for i := range m.fields {
		f := &m.fields[i]
		if f.oneof != oneof && oneof != "" {
			p.line("}")
		}
		if f.oneof != oneof && f.oneof != "" {
			p.line("oneof %s {", f.oneof)
		}
		oneof = f.oneof
		if !f.extension {
			p.field(f)
		}
	}
	if oneof != "" {
		p.line("}")
	}
	p.extensionRanges(m)
	p.reserved(m.reservations)
	p.types(m)
	p.line("}")
}

// extensionRanges leaves out the numbers that a remedy has had reserved.
func (p *printer) extensionRanges(m *message) {
	ends := []int32{m.lastExtension + 1}
	for _, r := range m.reservations {
		if firstExtension <= r.number && r.number <= m.lastExtension {
			ends = append(ends, r.number)
		}
	}
	slices.Sort(ends)
	start := int32(firstExtension)
	for _, end := range ends {
		if start < end {
			p.line("extensions %d to %d;", start, end-1)
		}
		start = end + 1
	}
}

func (p *printer) reserved(reservations []reservation) {
	for _, r := range reservations {
		if r.name == "" {
			p.line("reserved %d;", r.number)
		} else {
			p.line("reserved %s;", either(p.syntax.isEdition(), r.name, strconv.Quote(r.name)))
		}
	}
}

func (p *printer) field(f *field) {
	keyword := ""
	switch {
	case f.label == repeated:
		keyword = "repeated "
	case f.label == mapped || f.label == implicit || f.oneof != "" || p.syntax.isEdition():
	default:
		keyword = either(f.label == required, "required ", "optional ")
	}
	switch options := bracket(p.fieldOptions(f)); {
	case f.label == mapped:
		p.line("map<%s, %s> %s = %d%s;", f.key, p.typeName(f.typ), f.name, f.number, options)
	case f.delimited && p.syntax == proto2:
		p.line("%sgroup %s = %d%s {", keyword, p.message(f.typ.id).name, f.number, options)
		p.body(p.message(f.typ.id))
	default:
		p.line("%s%s %s = %d%s;", keyword, p.typeName(f.typ), f.name, f.number, options)
	}
}

func bracket(options []string) string {
	return either(len(options) > 0, " ["+strings.Join(options, ", ")+"]", "")
}

func (p *printer) fieldOptions(f *field) (options []string) {
	if f.jsonName != "" {
		options = append(options, "json_name = "+strconv.Quote(f.jsonName))
	}
	if text := p.defaultText(f); text != "" {
		quoted := f.typ.kind == protoreflect.StringKind || f.typ.kind == protoreflect.BytesKind
		options = append(options, "default = "+either(quoted, strconv.Quote(text), text))
	}
	if !p.syntax.isEdition() {
		if f.packable() && f.expanded != (p.syntax == proto2) {
			options = append(options, fmt.Sprint("packed = ", !f.expanded))
		}
		return options
	}
	own := features{implicit: f.label == implicit, expanded: f.expanded, unchecked: f.unchecked, delimited: f.delimited}
	override := func(applies bool, feature func(features) string) {
		if applies && feature(own) != feature(p.fileWide) {
			options = append(options, feature(own))
		}
	}
	isMessage := f.typ.kind == protoreflect.MessageKind
	if f.label == required {
		options = append(options, "features.field_presence = LEGACY_REQUIRED")
	}
	override(f.label <= optional && !isMessage && !f.extension && f.oneof == "", features.presence)
	override(f.packable(), features.packing)
	override(f.holdsText(), features.checking)
	override(isMessage && f.label != mapped, features.framing)
	return options
}

func (e *enum) hasAliases() bool {
	return slices.ContainsFunc(e.values, func(v value) bool { return len(v.aliases) > 0 })
}

func (p *printer) enumBlock(e *enum) {
	p.line("enum %s {", e.name)
	if p.syntax.isEdition() && e.closed != p.fileWide.closed {
		p.line("option %s;", features{closed: e.closed}.openness())
	}
	if e.hasAliases() {
		p.line("option allow_alias = true;")
	}
	for _, v := range e.values {
		options := either(v.jsonName != "", fmt.Sprintf(" [(pb.enumvalue.json).string = %q]", v.jsonName), "")
		for _, name := range v.names() {
			p.line("%s = %d%s;", name, v.number, options)
		}
	}
	p.reserved(e.reservations)
	p.line("}")
}

func (p *printer) services() {
	var services []string
	for _, r := range p.rpcs {
		services = append(services, r.service)
	}
	slices.Sort(services)
	for _, service := range slices.Compact(services) {
		p.line("service %s {", service)
		for _, r := range p.rpcs {
			if r.service == service {
				request := either(r.clientStreams, "stream ", "") + p.typeName(r.request)
				response := either(r.serverStreams, "stream ", "") + p.typeName(r.response)
				level := descriptorpb.MethodOptions_IdempotencyLevel(r.idempotency)
				p.line("rpc %s(%s) returns (%s) { option idempotency_level = %s; }", r.name, request, response, level)
			}
		}
		p.line("}")
	}
}
