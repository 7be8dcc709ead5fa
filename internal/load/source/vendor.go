package source

import (
	"regexp"

	"github.com/wirefreeze/wirefreeze/internal/plumbing/textfile"
)

// vendorPackage spots a package about vendors, such as acme.vendor.v1, whose
// folder is named vendor without being a copy of somebody else's files.
var vendorPackage = regexp.MustCompile(`(?m)(^|;)\s*package\s+(\w+\.)*vendor(\.\w+)*\s*;`)

func isAboutVendors(files FileSystem, name string) bool {
	data, err := files.ReadFile(name, textfile.MiB)
	return err == nil && vendorPackage.MatchString(textfile.Decode(data))
}
