// Package page renders the web pages, and the report as one HTML file.
package page

import "strconv"

// CheckPath is the path of a check's page.
func CheckPath(id string) string { return "/checks/" + id }

// ContractPath is the path of a contract's page. A contract's name needs no escaping.
func ContractPath(contract string) string { return "/contracts/" + contract }

// RevisionPath is the path of a revision's page.
func RevisionPath(contract string, number int64) string {
	return ContractPath(contract) + "/revisions/" + strconv.FormatInt(number, 10)
}
