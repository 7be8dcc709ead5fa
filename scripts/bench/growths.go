//go:build unix

package main

import (
	"fmt"
	"strings"
)

// growth is one way for an input to be large.
type growth struct {
	name     string
	size     int
	exitCode int
	files    generator
}

// generator returns the sources of size n, before or after the change.
type generator func(n int, changed bool) []string

var growths = []growth{
	{name: "files", size: 2_000, exitCode: 1, files: manyFiles},
	{name: "fields in one message", size: 20_000, exitCode: 1, files: manyFields},
	{name: "values in one enum", size: 20_000, exitCode: 1, files: manyValues},
	{name: "a chain of renamed types", size: 10_000, exitCode: 0, files: renamedTypes(1)},
	{
		name: "densely recursive renamed types", size: 2_000, exitCode: 0,
		files: renamedTypes(1, 3, 7, 11, 13, 17, 19, 23, 29, 31),
	},
	{name: "findings", size: 10_000, exitCode: 1, files: manyFindings},
	{name: "findings in one message", size: 10_000, exitCode: 1, files: manyFindingsInOneMessage},
}

func choose(changed bool, before, after string) string {
	if changed {
		return after
	}
	return before
}

func lines(n int, line func(i int) string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(line(i) + "\n")
	}
	return b.String()
}

// number steps over the field numbers that protobuf keeps for itself.
func number(i int) int { return 20_000 + i }

// changingType is a type that the change breaks.
func changingType(changed bool) string { return choose(changed, "int32", "sint32") }

func manyFiles(n int, changed bool) []string {
	files := []string{"message M0 { " + changingType(changed) + " x = 1; }"}
	for i := 1; i < n; i++ {
		const format = `import "f%d.proto"; message M%d { M%[1]d previous = 1; string id = 2; }`
		files = append(files, fmt.Sprintf(format, i-1, i))
	}
	return files
}

func manyFields(n int, changed bool) []string {
	fields := lines(n, func(i int) string { return fmt.Sprintf("string f%d = %d;", i, number(i)) })
	return []string{"message M {\n" + changingType(changed) + " x = 1;\n" + fields + "}"}
}

func manyValues(n int, changed bool) []string {
	one := choose(changed, "1", "2")
	values := lines(n, func(i int) string { return fmt.Sprintf("V%d = %d;", i, number(i)) })
	return []string{"message M { E e = 1; } enum E {\nZERO = 0; ONE = " + one + ";\n" + values + "}"}
}

// renamedTypes generates types that the change renames. Each refers to one other
// for each of the steps.
func renamedTypes(steps ...int) generator {
	return func(n int, changed bool) []string {
		name := choose(changed, "Old", "New")
		service := "service S { rpc Get(" + name + "0) returns (" + name + "0); }\n"
		messages := lines(n, func(i int) string {
			fields := lines(len(steps), func(j int) string {
				target := (i*steps[j] + j + 1) % n
				return fmt.Sprintf("%s%d f%d = %d;", name, target, j, j+1)
			})
			return fmt.Sprintf("message %s%d { %s}", name, i, fields)
		})
		return []string{service + messages}
	}
}

func manyFindings(n int, changed bool) []string {
	const perMessage = 10
	typ := changingType(changed)
	fields := lines(perMessage, func(j int) string { return fmt.Sprintf("%s f%d = %d;", typ, j, j+1) })
	return []string{lines(n/perMessage, func(i int) string {
		return fmt.Sprintf("service S%d { rpc Get(M%[1]d) returns (M%[1]d); } message M%[1]d { %s}", i, fields)
	})}
}

func manyFindingsInOneMessage(n int, changed bool) []string {
	fields := lines(n, func(i int) string { return fmt.Sprintf("%s f%d = %d;", changingType(changed), i, number(i)) })
	return []string{"message M {\n" + fields + "}"}
}
