// Package gen is the root of the code that is generated from contracts/.
// Regenerate it with "go generate ./internal/api/gen".
package gen

//go:generate go run github.com/bufbuild/buf/cmd/buf@v1.75.0 generate ../../..
