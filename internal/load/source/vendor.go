package source

import (
	"slices"
	"strings"
	"text/scanner"

	"github.com/wirefreeze/wirefreeze/internal/parse"
	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

const vendorFolder = "vendor"

// isAboutVendors reports whether a file's package is one such as acme.vendor.v1,
// whose folder is named vendor without being a copy of somebody else's files.
func isAboutVendors(files FileSystem, name string) (bool, error) {
	data, err := files.ReadFile(name, parse.MaxFileSize)
	if err != nil {
		return false, err
	}
	text := textfile.Decode(data)
	return strings.Contains(text, vendorFolder) && slices.Contains(packageOf(text), vendorFolder), nil
}

// packageOf returns the parts of the package name that a file declares. It does not
// use the parser, because a syntax error must not decide whether a file is an input.
func packageOf(text string) []string {
	var s scanner.Scanner
	s.Init(strings.NewReader(strings.ReplaceAll(text, "\r", "\n")))
	s.Mode = scanner.ScanIdents | scanner.ScanStrings | scanner.ScanChars | scanner.ScanComments | scanner.SkipComments
	s.Error = func(*scanner.Scanner, string) {} // The parser reports those of an input.
	for token := s.Scan(); token != scanner.EOF; token = s.Scan() {
		if s.TokenText() != "package" {
			continue
		}
		parts, next := scanName(&s)
		if parts != nil && next != '=' { // With "=", it is a field whose type is called package.
			return parts
		}
	}
	return nil
}

// scanName reads a dotted name, and the token after it.
func scanName(s *scanner.Scanner) (parts []string, next rune) {
	for s.Scan() == scanner.Ident {
		parts = append(parts, s.TokenText())
		next = s.Scan()
		if next != '.' {
			break
		}
	}
	return parts, next
}
